"""What a run could be given, each kind in the order that it would be."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Integer, bindparam, func, literal_column, select

from app.citations.marks import outdated
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.slugs import OWNER
from app.core.credentials.finding import LONGEST_CHARS, mask
from app.core.storage.prepared import Prepared, among
from app.core.storage.session import Session
from app.decisions.models import Decision
from app.entries.models import Entry, EntryVersion, is_current
from app.entries.rejections import IS_REJECTED
from app.heartbeat.schemas import ActiveDecision, ActiveKnowledge, LastRun, OwnResult
from app.messages.delivery import Waiting
from app.runs.acting import SCOPE_NAMES, Actor
from app.runs.models import Run

TASKS_OFFERED = 10
_FEWEST_READ, _MOST_READ, _USUAL_ENTRY_CHARS = 5, 40, 400
_OWN_RESULTS = 5
_SPACE: Any = literal_column("' '")
_SHOWN = ("id", "text", "rationale", "scope", "source", "version", "updated_at")
_AS_DECISIONS = TypeAdapter(list[ActiveDecision])

DECISIONS = Prepared(
    select(Decision.project, Decision.author, *(getattr(Decision, name) for name in _SHOWN))
    .where(Decision.status == "open", Decision.scope.in_([bindparam(name) for name in SCOPE_NAMES]))
    .where(Decision.expires_at.is_(None) | (Decision.expires_at > bindparam("now")))
    .order_by(Decision.created_at.desc(), Decision.id.desc())
)
_KNOWLEDGE = (
    select(Entry.id)
    .where(Entry.trust == literal_column("'authoritative'"), is_current(bindparam("now")))
    .where(Entry.workspace_wide | (Entry.project == bindparam("project")))
    .order_by(Entry.updated_at.desc())
    .subquery()
)
# As one value: SQLite's driver lets other threads in at every row, and this runs under the write lock.
KNOWLEDGE_IDS = Prepared(select(func.aggregate_strings(_KNOWLEDGE.c.id, _SPACE)))
_KNOWLEDGE_TEXTS = Prepared(
    select(
        Entry.id,
        Entry.title,
        Entry.version,
        Entry.size,
        Entry.updated_at,
        func.substr(EntryVersion.content, 1, bindparam("chars", type_=Integer)).label("text"),
    )
    .join(EntryVersion, (EntryVersion.entry_id == Entry.id) & (EntryVersion.version == Entry.version))
    .where(among(Entry.id, "ids"))
)
PREVIOUS_RUN = Prepared(
    select(Run.status, Run.summary, Run.ended_at, Run.deadline_at)
    .where(Run.project == bindparam("project"), Run.agent_id == bindparam("agent"), Run.id != bindparam("run"))
    .where((Run.status != "running") | (Run.deadline_at <= bindparam("now")))
    .order_by(Run.started_at.desc())
    .limit(1)
)
_LAST_SUCCESS = Prepared(
    select(Run.status, Run.summary, Run.ended_at)
    .where(Run.project == bindparam("project"), Run.agent_id == bindparam("agent"))
    .where(Run.status == literal_column("'completed'"))
    .order_by(Run.started_at.desc())
    .limit(1)
)
CONCLUSIONS = Prepared(
    select(Entry.id, Entry.title, IS_REJECTED.label("rejected"))
    .where(Entry.author == bindparam("agent"), Entry.project == bindparam("project"))
    .where(Entry.trust == literal_column("'conclusion'"), is_current(bindparam("now")))
    .order_by(Entry.updated_at.desc(), Entry.id.desc())
    .limit(_OWN_RESULTS)
)


@dataclass
class Decisions:
    """The open decisions in a run's scopes. Each list is newest first."""

    every: list[ActiveDecision] = field(default_factory=list)
    owners: list[ActiveDecision] = field(default_factory=list)
    # Those that the agent made, or that are for it alone.
    own: list[ActiveDecision] = field(default_factory=list)
    # By author and scope, so that a flood in a project does not hide what the owner approved for all.
    others: dict[tuple[str, str], list[ActiveDecision]] = field(default_factory=lambda: defaultdict(list))


def decisions_for(session: Session, actor: Actor) -> Decisions:
    found = Decisions()
    rows = DECISIONS.rows(session, now=session.now, **actor.numbered_scopes)
    shown = _AS_DECISIONS.validate_python([row._asdict() for row in rows])
    for row, decision in zip(rows, shown, strict=True):
        if actor.by.sees(row.project):
            found.every.append(decision)
            if row.source == OWNER:
                found.owners.append(decision)
            elif row.author == actor.name or row.scope == f"agent:{actor.name}":
                found.own.append(decision)
            else:
                found.others[row.author, row.scope].append(decision)
    return found


def knowledge_ids(session: Session, project: str, by_relevance: list[str]) -> list[str]:
    """Those that bear on the task, and then the rest, newest first."""
    newest_first = dict.fromkeys((KNOWLEDGE_IDS.scalar(session, project=project, now=session.now) or "").split())
    return list(dict.fromkeys(each for each in by_relevance if each in newest_first) | newest_first)


def in_batches(ids: list[str], room: int) -> Iterator[list[str]]:
    """First as many pieces of knowledge as are likely to fit. Most often no more have to be read."""
    start, size = 0, room // _USUAL_ENTRY_CHARS
    while batch := ids[start : start + min(max(size, _FEWEST_READ), _MOST_READ)]:
        yield batch
        start, size = start + len(batch), 2 * len(batch)


def knowledge_texts(session: Session, ids: list[str], excerpt_chars: int) -> Iterator[ActiveKnowledge]:
    found = _KNOWLEDGE_TEXTS.rows(session, chars=excerpt_chars + LONGEST_CHARS, ids=ids) if ids else ()
    rows = {row.id: row for row in found}
    for entry_id, title, version, size, at, text in (rows[each] for each in ids if each in rows):
        title, whole = excerpt(title, MAX_TITLE_CHARS), mask(text)
        size, text = size - len(text) + len(whole), whole[:excerpt_chars]
        yield ActiveKnowledge(
            id=entry_id, title=title, content=text, version=version, truncated=size > len(text), updated_at=at
        )


def by_sender(waiting: list[Waiting]) -> dict[str, list[Waiting]]:
    """The owner's first, even if there are none, and then the agent that has waited longest."""
    queues: dict[str, list[Waiting]] = {OWNER: []}
    for each in waiting:
        queues.setdefault(each.sender, []).append(each)
    return queues


def last_run_before(session: Session, run: Run) -> list[LastRun]:
    """A list of one, or of none for a first run."""
    where = {"project": run.project, "agent": run.agent_id, "run": run.id, "now": session.now}
    return [
        LastRun(
            status="incomplete" if last.status == "running" else last.status,
            summary=last.summary,
            ended_at=last.ended_at or last.deadline_at,
        )
        for last in PREVIOUS_RUN.rows(session, **where)
    ]


def last_success_before(session: Session, run: Run, previous: list[LastRun]) -> list[LastRun]:
    """`previous` is the last run, which is usually the answer."""
    if not previous or previous[0].status == "completed":
        return previous
    return [LastRun(**row._asdict()) for row in _LAST_SUCCESS.rows(session, project=run.project, agent=run.agent_id)]


def own_results(session: Session, actor: Actor, run: Run) -> Iterator[OwnResult]:
    rows = CONCLUSIONS.rows(session, project=run.project, agent=run.agent_id, now=session.now)
    marks = outdated(session, actor, [row.id for row in rows])
    for entry_id, title, rejected in rows:
        yield OwnResult(
            id=entry_id, title=excerpt(title, MAX_TITLE_CHARS), outdated=marks.get(entry_id), rejected=rejected
        )
