"""Fusing keywords, meaning and trust into one order."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from app.core.storage.session import Session
from app.index.arrays import Array, best, ranges, united
from app.index.keywords import bm25
from app.index.keywords.corpus import Corpus
from app.index.keywords.wording import parse
from app.index.meaning.vectors import Probe
from app.index.ranking.query import LiveIndex, Query
from app.index.schemas import Filters, Timing

# By level of trust. A factor, so that what is hardly relevant gains hardly anything.
_TRUST = np.array([0.8, 0.9, 1.0])
# Trust counts in full from this share of the best closeness in meaning, and only a little below that one.
_ON_TOPIC, _OFF_TOPIC, _LITTLE = 0.8, 0.6, 0.2
# Enough to put an outdated text below any other that matches about as well, whatever their trust.
_LOWERED = 0.5
# The share of the fit that keywords decide. See `_word_share`.
_MOST_BY_WORD, _LEAST_BY_WORD = 0.5, 0.1
# A document that shares no word with the query must be this close to it. See `calibration`.
_CLOSE = 0.22
# Large enough that no trust or likeness puts another document before one with the identifier.
_IDENTIFIER_SHARE = 0.7
# Few texts are from the period that a query names, so less closeness will do for one of those.
_CLOSE_IN_PERIOD = 0.1
# The fit of any text from the period, when the query names nothing but the period.
_OF_THE_PERIOD = 0.5
# Of the matches by keyword, those with this share of the best score may be the newest that is asked for.
_CONTENDING = 0.5


@dataclass
class Ranking:
    """Candidates, in no order. Each array has a place for each."""

    corpus: Corpus
    slots: Array
    # The number, in the corpus, of the passage that matched best. It may be in a part.
    passages: Array
    fit: Array
    exactness: Array
    # What relevance is multiplied by.
    trust: Array
    # The share of the query's words that each has, and how close it is in meaning: NaN where that is not known.
    coverage: Array
    closeness: Array
    # Whether it has the name of the period that the query asks about.
    names_period: Array
    # What relevance is also multiplied by, for a query that names a period.
    timeliness: Array
    needles: dict[str, float] = field(default_factory=dict)
    # Whether a greater depth would bring more.
    cut: bool = False

    @property
    def relevance(self) -> Array:
        if not self.exactness.any():
            return self.fit
        relevance: Array = _IDENTIFIER_SHARE * self.exactness + (1 - _IDENTIFIER_SHARE) * self.fit
        return relevance

    @property
    def scores(self) -> Array:
        scores: Array = self.trust * self.timeliness * self.relevance
        return scores

    @property
    def identifier_scores(self) -> Array:
        """The part of each score that is owed to an identifier."""
        scores: Array = self.trust * self.timeliness * _IDENTIFIER_SHARE * self.exactness
        return scores

    @property
    def created(self) -> Array:
        return self.corpus.catalog.created.view.take(self.slots)

    def only(self, kept: Array) -> "Ranking":
        cut: dict[str, Any] = {name: each[kept] for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        return replace(self, **cut)

    def order(self, scores: Array) -> Array:
        """Best first, and the newest of equals."""
        return np.lexsort((self.corpus.catalog.keys.view[self.slots], self.created, scores))[::-1]


def newest(session: Session, live: LiveIndex, filters: Filters, limit: int, timing: Timing | None = None) -> Ranking:
    with live.mirror.current(session) as corpus:
        slots = np.flatnonzero(corpus.catalog.passing(filters, session.now) & ~corpus.catalog.is_part.view)
    if timing:
        slots = slots[timing.covers(corpus.catalog.created.view[slots])]
    created = corpus.catalog.created.view[slots] * (-1 if timing and timing.order == "oldest" else 1)
    slots = slots[created >= created[best(created, limit)].min(initial=np.inf)]
    return _unranked(corpus, slots)


def _unranked(corpus: Corpus, slots: Array) -> Ranking:
    ones = np.ones(len(slots))
    return Ranking(
        corpus, slots, corpus.first_passage.view[slots], ones, np.zeros(len(slots)), ones, ones, ones, ones < 0, ones
    )


@dataclass(frozen=True)
class Scored:
    """Every document that passes the filters, by keyword. It serves for any depth."""

    corpus: Corpus
    passing: Array
    # None if nothing passes.
    by_word: bm25.KeywordScores | None
    # By slot: whether it has the name of the period that the query asks about.
    naming: Array


def score_words(session: Session, live: LiveIndex, query: Query, filters: Filters) -> Scored:
    with live.mirror.current(session) as corpus:
        return score_passing(corpus, corpus.catalog.passing(filters, session.now), query)


def score_passing(corpus: Corpus, passing: Array, query: Query) -> Scored:
    """Call it while the corpus is held still."""
    naming = np.zeros(len(passing), bool)
    if not passing.any():
        return Scored(corpus, passing, None, naming)
    if query.timing and query.timing.name:
        naming[bm25.having(corpus, passing, parse(query.timing.name))] = True
    return Scored(corpus, passing, bm25.score(corpus, passing, query.wording), naming)


def candidates(session: Session, scored: Scored, query: Query, depth: int) -> Ranking:
    """The best `depth` documents by keyword and passages by meaning, each judged by both."""
    corpus, passing, by_word, naming = scored.corpus, scored.passing, scored.by_word, scored.naming
    if not by_word:
        return _unranked(corpus, np.zeros(0, np.intp))
    sharing = np.flatnonzero(by_word.shares_a_word)
    promise = by_word.by_slot[sharing] * _TRUST[corpus.catalog.trust.view[sharing]] + 2 * by_word.exactness[sharing]
    distinct = corpus.catalog.best_parts(sharing, promise)
    chosen = sharing[distinct[best(promise[distinct], depth)]]
    timely = _timely(corpus, query, passing, by_word, sharing[distinct], depth)
    if len(named := sharing[naming[sharing]]):
        chosen = united(chosen, named[best(by_word.by_slot[named], depth)])

    near, closeness = _by_meaning(session, corpus, query, passing, united(chosen, timely), depth)
    near_slots = corpus.slot_of.view[near]
    slots = united(chosen, near_slots[(closeness >= _CLOSE) | by_word.shares_a_word[near_slots]])
    anything = bool(query.timing and not query.timing.has_topic)
    if len(timely):
        close = np.isin(timely, near_slots[closeness >= _CLOSE_IN_PERIOD])
        slots = united(slots, timely[by_word.shares_a_word[timely] | close | anything])
    counts = corpus.passage_count.view[slots]
    passages, starts = ranges(corpus.first_passage.view[slots], counts), np.cumsum(counts) - counts
    by_meaning = np.zeros(len(corpus.passages))
    by_meaning[near] = closeness
    word_fit, meaning_fit = by_word.by_slot[slots], np.maximum.reduceat(by_meaning[passages], starts)
    # A document that is not embedded yet is taken to be as close in meaning, for its words, as the others are.
    embedded = np.bincount(near_slots, minlength=len(passing)).take(slots) > 0
    usual = min(meaning_fit[embedded].sum() / (word_fit[embedded].sum() or 1), 1) if word_fit[embedded].any() else 1
    meaning_fit = np.where(embedded, meaning_fit, usual * word_fit)

    share = _word_share(query, by_word.coverage[slots])
    fused = _fused(by_word.of_passages(passages), by_meaning[passages], share)
    best_passages = passages[np.lexsort((-fused, np.repeat(slots, counts)))[starts]]
    exactness = by_word.exactness[slots] / (by_word.exactness.max() or 1)
    fit = _fused(word_fit, meaning_fit, share)
    if anything:
        fit = np.maximum(fit, _OF_THE_PERIOD * np.isin(slots, timely))
    kept = corpus.catalog.best_parts(slots, fit + 2 * exactness)
    wholes, cut = corpus.catalog.wholes.view[slots[kept]], len(distinct) > depth
    trust = _trust_factors(corpus.catalog.trust.view[wholes], meaning_fit[kept])
    evidence = (
        by_word.coverage[slots[kept]],
        np.where(embedded, meaning_fit, np.nan)[kept],
        naming[slots[kept]],
        np.ones(len(kept)),
    )
    return Ranking(
        corpus, wholes, best_passages[kept], fit[kept], exactness[kept], trust, *evidence, by_word.needles, cut
    )


def lower(ranking: Ranking, filters: Filters) -> Ranking:
    """It asks the database about each candidate, so it comes after whatever leaves some out."""
    if filters.lowered and len(ranking.slots):
        ids = [ranking.corpus.catalog.ids[slot] for slot in ranking.slots.tolist()]
        if lowered := filters.lowered(ids):
            ranking.trust[[each in lowered for each in ids]] *= _LOWERED
    return ranking


def _timely(
    corpus: Corpus, query: Query, passing: Array, by_word: bm25.KeywordScores, sharing: Array, depth: int
) -> Array:
    """The documents that are candidates for their dates, which years of a daily report would otherwise crowd out."""
    if not (query.timing or query.newest_first):
        return np.zeros(0, np.intp)
    timing, created = query.timing or Timing(), corpus.catalog.created.view[: len(passing)]
    inside, lateness = passing & timing.covers(created), -created if timing.order == "oldest" else created
    sharing = sharing[inside[sharing]]
    scores = by_word.by_slot[sharing]
    contending = sharing[scores >= _CONTENDING * scores.max(initial=0)]
    picked = [sharing[best(scores, depth)], contending[best(lateness[contending], depth)]]
    if timing.is_period:
        wholes = np.flatnonzero(inside & ~corpus.catalog.is_part.view[: len(passing)])
        picked.append(wholes[best(lateness[wholes], depth)])
    return united(*picked)


def _trust_factors(levels: Array, closeness: Array) -> Array:
    on_topic = np.interp(closeness / (closeness.max(initial=0) or 1), (_OFF_TOPIC, _ON_TOPIC), (_LITTLE, 1))
    factors: Array = _TRUST[0] + (_TRUST[levels] - _TRUST[0]) * on_topic
    return factors


def _word_share(query: Query, coverage: Array) -> float:
    """Where no text has most of a query's words, the answer is worded otherwise, and shared words mislead."""
    if not query.is_understood:
        return _MOST_BY_WORD
    return max(_MOST_BY_WORD * float(coverage.max(initial=0)) ** 2, _LEAST_BY_WORD)


def _fused(by_word: Array, by_meaning: Array, word_share: float) -> Array:
    fused: Array = word_share * by_word + (1 - word_share) * by_meaning
    return fused


def _by_meaning(
    session: Session, corpus: Corpus, query: Query, passing: Array, chosen: Array, depth: int
) -> tuple[Array, Array]:
    """The nearest passages and those of the chosen documents, by their numbers in the corpus, and how close each is."""
    if not query.vectors:
        return np.zeros(0, np.intp), np.zeros(0)
    # Another search may have added documents since `passing` was worked out.
    keys, counts = corpus.catalog.keys.view[: len(passing)], corpus.passage_count.view[: len(passing)]
    slots = np.flatnonzero(passing)
    slots = slots.take(np.argsort(keys.take(slots), kind="stable"))
    wanted = keys.take(slots), int(counts.sum(where=passing)), int(counts.sum()), keys[chosen], depth
    passages, closeness = [], []
    for embedder, vector in query.vectors:
        found, numbers, cosines = embedder.store.search(session, probe := Probe(vector, *wanted))
        passages.append(corpus.first_passage.view.take(slots.take(probe.passing.searchsorted(found))) + numbers)
        closeness.append(embedder.calibration.closeness(cosines))
    return np.concatenate(passages), np.concatenate(closeness)
