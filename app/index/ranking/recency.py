"""Putting the newest first, or the oldest, of the hits that are about what a query asks."""

import numpy as np

from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.ranking.fusion import Ranking
from app.index.ranking.hits import read_hits
from app.index.ranking.query import Query
from app.index.text import words
from app.index.text.folding import fold

# An update seldom repeats the words of what it updates, so meaning counts most. All are shares of the best hit's.
_LEAST_RELEVANCE, _LEAST_STANDING = 0.4, 0.6
# "The first" is often part of the topic, as in "the first elections", so an older text must match better than that.
_LEAST_RELEVANCE_OF_OLDER = 0.7
_FOR_WORDS, _FOR_TITLE, _ON_TOPIC = 0.15, 0.15, 0.8
_READ = 40
# Hits that are on topic share out the scores from the best down to this part of it.
_BEHIND = 0.7


def scores_by_age(session: Session, ranking: Ranking, query: Query, *, oldest_first: bool) -> Array:
    scores = ranking.scores
    if not len(scores):
        return scores
    on_topic = _on_topic(session, ranking, query, ranking.order(-ranking.created if oldest_first else ranking.created))
    best = scores.max()
    scores = _BEHIND * scores
    scores[on_topic] = np.linspace(best, _BEHIND * best, len(on_topic), endpoint=False)
    return scores


def _on_topic(session: Session, ranking: Ranking, query: Query, by_age: Array) -> list[int]:
    """Places in the ranking, in the order of `by_age`."""
    best, relevance = int(ranking.scores.argmax()), ranking.relevance
    standing = ranking.trust * ranking.timeliness
    least = _LEAST_RELEVANCE_OF_OLDER if query.timing and query.timing.order == "oldest" else _LEAST_RELEVANCE
    contending = (relevance >= least * relevance[best]) & (standing >= _LEAST_STANDING * standing[best])
    fit = _shares(ranking.closeness, best, relevance / (relevance[best] or 1)) + _FOR_WORDS * _shares(
        ranking.coverage, best, 1
    )
    by_age = by_age[(contending & (fit + _FOR_TITLE >= _ON_TOPIC))[by_age]]
    places = np.array(list(dict.fromkeys([*by_age[:_READ].tolist(), best])))
    hits = read_hits(session, ranking, places)
    titles = {place: _stems(document.title) for place, (document, _) in hits.items()}
    texts = {place: titles[place] | _stems(passage) for place, (_, passage) in hits.items()}
    asked = set(map(words.stem, query.wording.words))
    # A report on another client has all the words but the name.
    names = _names(query) & texts.get(best, set())
    # Where several are titled as asked, a text that only has the words is one that mentions them.
    is_series = bool(asked) and sum(asked <= title for title in titles.values()) > (1 if len(asked) > 1 else 2)

    def is_on_topic(place: int) -> bool:
        in_title = len(asked & titles[place]) / (len(asked & titles.get(best, asked)) or 1)
        # Having the names that were asked about says as much as a title does.
        close = fit[place] + _FOR_TITLE * (1 if names else min(in_title, 1)) >= _ON_TOPIC
        return bool(close and names <= texts[place] and (in_title or not is_series))

    return [place for place in hits if place == best or is_on_topic(place)]


def _shares(values: Array, best: int, unknown: Array | float) -> Array:
    return np.where(np.isnan(values) | ~(values[best] > 0), unknown, values / (values[best] or 1))


def _names(query: Query) -> set[str]:
    """Words that were typed with a capital, or that the model has never seen."""
    unknown = query.wording.doubtful if query.vectors else ()
    return set(map(words.stem, query.wording.names.union(unknown).intersection(query.wording.words)))


def _stems(text: str) -> set[str]:
    return set(map(words.stem, words.WORD.findall(fold(text))))
