"""Searching. Filters and expiry apply before any cut, and nothing here writes."""

import numpy as np

from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.ranking.fusion import Ranking, Scored, candidates, lower, newest, score_passing, score_words
from app.index.ranking.hits import read_hits
from app.index.ranking.noise import without_noise
from app.index.ranking.query import LiveIndex, Query
from app.index.ranking.recency import scores_by_age
from app.index.ranking.reranking import rerank
from app.index.ranking.snippets import beginnings, snippet
from app.index.ranking.timing import favour_period
from app.index.ranking.variety import varied_scores
from app.index.schemas import Filters, Match, Timing

_DEPTH = 40
# Enough to see past a few years of one daily report.
_GREATEST_DEPTH = 2000


def find(session: Session, live: LiveIndex, query: Query, filters: Filters, limit: int) -> list[Match]:
    matches, ranked = _find(session, live, query, filters, limit)
    if len(matches) == ranked:
        return matches
    # A hit was replaced during the search. A new transaction sees its new version.
    with live.database.read() as later:
        return _find(later, live, query, filters, limit)[0]


def rank(session: Session, live: LiveIndex, query: Query, filters: Filters, limit: int) -> list[str]:
    """The ids of what is relevant, best first. Cheaper than `find`: it reads no text and keeps near-duplicates."""
    if query.lists_newest:
        ranking = newest(session, live, filters, limit)
    else:
        ranking = lower(
            candidates(session, score_words(session, live, query, filters), query, max(limit, _DEPTH)), filters
        )
    order = ranking.order(ranking.scores)
    return [ranking.corpus.catalog.ids[slot] for slot in ranking.slots[order[:limit]].tolist()]


def better_projects(session: Session, live: LiveIndex, query: Query, wide: Filters, narrow: Filters) -> list[str]:
    """The projects, best first, with a hit that beats all that pass `narrow`. Only one ranking's scores compare."""
    with live.mirror.current(session) as corpus:
        passing = corpus.catalog.passing(narrow, session.now)
        if not ((widely := corpus.catalog.passing(wide, session.now)) & ~passing).any():
            return []
        scored = score_passing(corpus, widely, query)
    ranking = _judged(session, scored, query, wide, _DEPTH)
    scores = _scores(session, ranking, query)
    order = ranking.order(scores)
    projects = ranking.corpus.catalog.projects_of(ranking.slots[order])
    own = np.array([project in (*(narrow.projects or ()), None) for project in projects], bool)
    own |= passing[ranking.slots[order]]
    better = scores[order] > scores[order][own].max(initial=0)
    return list(dict.fromkeys(project for project, beats in zip(projects, better, strict=True) if project and beats))


def _find(session: Session, live: LiveIndex, query: Query, filters: Filters, limit: int) -> tuple[list[Match], int]:
    if query.lists_newest:
        ranking = newest(session, live, filters, limit, query.timing)
        scores = ranking.scores
    elif query.newest_first or (query.timing and query.timing.order):
        ranking = _judged(session, score_words(session, live, query, filters), query, filters, max(2 * limit, _DEPTH))
        scores = _scores(session, ranking, query)
    else:
        scored = score_words(session, live, query, filters)
        ranking = _judged(session, scored, query, filters, max(2 * limit, _DEPTH))
        scores, families = varied_scores(ranking, limit)
        if families < limit and ranking.cut:
            ranking = _judged(session, scored, query, filters, _GREATEST_DEPTH)
            scores, _ = varied_scores(ranking, limit)
        if query.reranked and rerank(session, live, query, ranking, scores):
            scores, _ = varied_scores(ranking, limit)
    places = _order(ranking, query, scores)[:limit]
    if not len(places):
        return [], 0
    needles, relevance = beginnings(ranking.needles), ranking.relevance
    return [
        Match(document, snippet(passage, needles), round(float(scores[place]), 4), round(float(relevance[place]), 4))
        for place, (document, passage) in read_hits(session, ranking, places).items()
    ], len(places)


def _judged(session: Session, scored: Scored, query: Query, filters: Filters, depth: int) -> Ranking:
    ranking = candidates(session, scored, query, depth)
    if query.timing and query.timing.is_period and len(ranking.slots):
        favour_period(session, ranking, query.timing)
    return lower(without_noise(ranking, query) if query.only_relevant else ranking, filters)


def _scores(session: Session, ranking: Ranking, query: Query) -> Array:
    order = query.timing and query.timing.order
    return scores_by_age(session, ranking, query, oldest_first=order == "oldest") if order else ranking.scores


def _order(ranking: Ranking, query: Query, scores: Array) -> Array:
    if query.newest_first:
        inside = (query.timing or Timing()).covers(ranking.created)
        order = ranking.order(ranking.created)
        return order[np.argsort(~inside[order], kind="stable")]
    if query.lists_newest and query.timing and query.timing.order == "oldest":
        return ranking.order(scores)[::-1]
    return ranking.order(scores)
