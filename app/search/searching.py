"""A search on someone's behalf: which projects it covers, and its hits."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from app.conflicts.disputes import disputed
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.slugs import EVERY_PROJECT
from app.core.arguments.warnings import warn
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.decisions.service import binds
from app.index import service as index
from app.index.ranking.query import LiveIndex
from app.index.reindexing import is_reindexing
from app.index.schemas import Filters, Match
from app.links.folders import in_folder
from app.projects.aliases import current_slug
from app.projects.service import GENERAL, project_slugs
from app.runs.acting import Actor
from app.runs.schemas import Item
from app.runs.unknown_names import warn_of_unknown_agent, warn_of_unknown_project
from app.search.doubts import Doubts
from app.search.schemas import Found, Hit, Period, Search
from app.search.time_words import read_time

NOTHING_RELEVANT = "Nothing relevant was found."
_MOST_ELSEWHERE = 3
# A hit this relevant is the answer, so no time is spent on looking in other projects.
_GOOD_ENOUGH = 0.85


def prepare_search(runtime: Runtime, wanted: Search) -> index.Query:
    """Slow, so it comes before the transaction."""
    asked = read_time(wanted.query, runtime.clock().astimezone(runtime.settings.zone))
    query = index.prepare(runtime, asked.topic)
    return replace(query, timing=asked.timing, only_relevant=True, reranked=True, newest_first=wanted.sort == "newest")


def run_search(
    session: Session, live: LiveIndex, reader: Actor, wanted: Search, query: index.Query, *, asked: bool = False
) -> Found:
    """`query` is from `prepare_search`, or from `index.prepare` for a text that is no question.

    Only a reader who `asked` to search is shown other projects' decisions. What a heartbeat offers has none.
    """
    by_default = wanted.project is None and reader.project == GENERAL
    everywhere = by_default or wanted.project == EVERY_PROJECT
    doubts = Doubts(session, reader)
    filters = Filters(
        seen_by=reader.by,
        projects=None if everywhere else (reader.project,),
        without_projects=tuple(project_slugs(session, reader.by, archived=True)) if by_default else (),
        audiences=None if reader.is_owner else tuple(reader.scopes),
        addressed_from_anywhere=not reader.is_owner,
        decisions_for_project=None if asked else reader.project,
        kinds=(wanted.kind,) if wanted.kind else None,
        min_trust=wanted.min_trust,
        author=wanted.author and current_slug(session, "agent", wanted.author),
        tags=tuple(wanted.tags or ()),
        ids=frozenset(session.scalars(in_folder(wanted.folder))) if wanted.folder else None,
        since=session.moment(wanted.since),
        until=session.moment(wanted.until, end_of_day=True),
        lowered=doubts.among,
    )
    matches = index.find(session, live, query, filters, wanted.limit)
    doubted = disputed(session, [match.document.id for match in matches], reader.by)
    hits = [_hit(match, reader, match.document.id in doubted) for match in matches]
    doubts.look_up([hit.id for hit in hits])
    for hit in hits:
        hit.outdated, hit.rejected = doubts.outdated.get(hit.id), hit.id in doubts.rejected
    if any(hit.rejected for hit in hits) and not query.newest_first:
        hits.sort(key=lambda hit: hit.rejected)
        for above, hit in pairwise(hits):
            hit.score = min(hit.score, above.score) if hit.rejected else hit.score
    if query.keyword_only_reason:
        warn(query.keyword_only_reason)
    if not hits and is_reindexing(session):
        warn("Orbit is indexing its texts again after an upgrade, and finds some words only once that is done.")
    # What is for the whole workspace is found under a misspelt project too.
    if wanted.project and not everywhere and all(hit.project != reader.project for hit in hits):
        warn_of_unknown_project(session, reader.by, reader.project)
    if not hits:
        warn_of_unknown_agent(session, reader.by, wanted.author)
    found = Found(project=EVERY_PROJECT if everywhere else reader.project, hits=hits)
    if timing := query.timing:
        since, until = (each and each.astimezone(session.settings.zone) for each in (timing.since, timing.until))
        found.period = Period(words=timing.words, since=since, until=until, order=timing.order)
    if (
        asked
        and not everywhere
        and not query.lists_newest
        and (query.timing or not hits or hits[0].relevance < _GOOD_ENOUGH)
    ):
        others = replace(filters, projects=None, without_projects=_archived_beside(session, reader))
        found.elsewhere = index.better_projects(session, live, query, others, filters)[:_MOST_ELSEWHERE]
    if asked:
        _say_what_is_missing(found, query)
    return found


def _archived_beside(session: Session, reader: Actor) -> tuple[str, ...]:
    return tuple(slug for slug in project_slugs(session, reader.by, archived=True) if slug != reader.project)


def _say_what_is_missing(found: Found, query: index.Query) -> None:
    timing, filed = query.timing, np.array([hit.created_at.timestamp() for hit in found.hits])
    if not found.hits and (timing or not query.lists_newest):
        there = f" Search again with project {' or '.join(found.elsewhere)}." if found.elsewhere else ""
        warn(NOTHING_RELEVANT + there)
    elif timing and not timing.name and not timing.covers(filed).any():
        warn("Nothing relevant was filed in that period. These hits are from other times.")


def _hit(match: Match, reader: Actor, is_disputed: bool) -> Hit:
    scores = {"score": round(match.score, 4), "relevance": round(match.relevance, 4)}
    document = match.document
    shown = {"title": excerpt(document.title, MAX_TITLE_CHARS), "snippet": match.snippet, "disputed": is_disputed}
    reach = {"scope": document.scope, "binding": binds(document.scope, reader)}
    return Hit.model_validate(vars(document) | scores | shown | reach)


def as_items(hits: list[Hit]) -> list[Item]:
    return [Item(**hit.model_dump(include=set(Item.model_fields)) | {"kind": source_kind(hit.kind)}) for hit in hits]


def source_kind(kind: str) -> str:
    return "entry" if kind in ("report", "note", "knowledge") else kind
