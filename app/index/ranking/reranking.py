"""Having a cross-encoder read the hits that contend for the first place."""

import numpy as np

from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.meaning.rerankers import Reranker
from app.index.ranking.fusion import Ranking
from app.index.ranking.hits import read_hits
from app.index.ranking.query import LiveIndex, Query
from app.index.ranking.snippets import beginnings, snippet
from app.index.text.languages import is_english

# A hit contends with this share of the best score.
_CONTENDING, _MOST_HITS = 0.8, 10
# All that the model reads for one search, with the query once for each hit. Its time is in proportion.
_CHARS = 1500
_TITLE_CHARS = 100
# What a unit of the reranker's log-odds adds to the fit.
_WEIGHT = 0.03
# With more calls than this arriving meanwhile, the server is busy.
_OTHER_CALLS = 2


def rerank(session: Session, live: LiveIndex, query: Query, ranking: Ranking, scores: Array) -> bool:
    """Blend the reranker's verdicts into the fit. False if it was not needed, could not help, or had to give way."""
    reranker = live.meaning.reranker and live.meaning.reranker.loaded
    if not reranker or live.traffic.is_crowded or (query.timing and not query.timing.has_topic):
        return False
    places = ranking.order(scores)[:_MOST_HITS]
    places = places[scores[places] >= _CONTENDING * scores.max(initial=0)]
    # The model knows no dates, so it lifts nothing from outside the period that was asked about.
    places = places[ranking.timeliness[places] >= ranking.timeliness[places[:1]]]
    if len(places) < 2 or not (reranker.multilingual or query.in_english):
        return False
    if not live.reranking_turns.acquire(blocking=False):
        return False
    try:
        texts = _texts(session, query, ranking, places)
        verdicts = _judge(live, reranker, query, texts)
    finally:
        live.reranking_turns.release()
    if not verdicts:
        return False
    best, levels = ranking.fit.max(), ranking.corpus.catalog.trust.view[ranking.slots[list(verdicts)]]
    odds = _minding_trust(np.array(list(verdicts.values())), levels)
    # What was not read counts as the worst that was. The best fit stays the same, and so does the scale of relevance.
    ranking.fit[list(verdicts)] += _WEIGHT * (odds - odds.min())
    ranking.fit *= best / (ranking.fit.max() or 1)
    return True


def _minding_trust(odds: Array, levels: Array) -> Array:
    """The model cannot tell which of two answers is true. So an answer is judged no worse than a less trusted one."""
    less_trusted = np.where(levels[:, None] > levels, odds, -np.inf).max(axis=1)
    return np.where(odds > 0, np.maximum(odds, less_trusted), odds)


def _texts(session: Session, query: Query, ranking: Ranking, places: Array) -> dict[int, str]:
    """The title and snippet of as many hits as there is time for."""
    needles, room, texts = beginnings(ranking.needles), _CHARS, {}
    for place, (document, passage) in read_hits(session, ranking, places).items():
        title, shown = document.title[:_TITLE_CHARS], snippet(passage, needles)
        # An entry with no title is named after its first line.
        text = shown if title[: _TITLE_CHARS // 2] in shown else f"{title}\n{shown}"
        if (room := room - len(query.text) - len(text)) < 0:
            break
        texts[place] = text
    return texts


def _judge(live: LiveIndex, reranker: Reranker, query: Query, texts: dict[int, str]) -> dict[int, float]:
    if len(texts) < 2 or not (reranker.multilingual or all(map(is_english, texts.values()))):
        return {}

    def judge(text: str) -> float | None:
        is_overtaken = live.traffic.calls - query.calls_before > _OTHER_CALLS
        return None if is_overtaken else reranker.judge(query.text, text)

    # With no other call under way, the other cores are free to read a hit each.
    read = (live.judges.map if live.traffic.is_quiet else map)(judge, texts.values())
    verdicts = {place: verdict for place, verdict in zip(texts, read, strict=True) if verdict is not None}
    return verdicts if len(verdicts) == len(texts) else {}
