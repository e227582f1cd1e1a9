"""The Tasks page's filters, and the lanes into which its board and its list both sort tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ColumnElement, func, select

from app.briefing.periods import day_of
from app.briefing.tasks import IS_STUCK
from app.core.arguments.fields import Name, Slug
from app.core.principal import Owner
from app.core.storage.paging import PageQuery, paged
from app.core.storage.session import Session
from app.tasks.models import IS_LIVE, Task
from app.tasks.ready import PUT_OFF, is_ready
from app.tasks.schemas import Priority, TaskQuery
from app.tasks.service import conditions_of

LABELS = {
    "later": "Later",
    "ready": "Ready",
    "claimed": "In progress",
    "yours": "Needs you",
    "finished": "Finished",
    "stuck": "Stuck",
    "done": "Done",
    "failed": "Failed",
    "cancelled": "Cancelled",
}
_BOARD = ("later", "ready", "claimed", "yours", "finished")
_LIST = ("yours", "claimed", "ready", "later", "finished")
_PER_LANE = 20
_RECENT = timedelta(days=7)
_MOST_WORDS = 20


class LaneQuery(PageQuery):
    view: Literal["board", "list"] = "board"
    show: Literal["later", "ready", "claimed", "yours", "finished", "stuck", "done", "failed", "cancelled"] | None = (
        None
    )
    q: str | None = None
    project: Slug | None = None
    agent_id: Slug | None = None
    priority: Priority | None = None
    parent: Name | None = None
    due: Literal["overdue", "today", "week"] | None = None

    @property
    def narrows(self) -> bool:
        return any(self.model_dump(exclude={"view", "limit", "cursor"}).values())


@dataclass(frozen=True)
class Lane:
    name: str
    label: str
    count: int
    tasks: list[Task]
    next_cursor: str | None
    # Whether it leaves out what finished more than a week ago.
    is_recent: bool


def lanes_of(session: Session, owner: Owner, query: LaneQuery) -> list[Lane]:
    """The head of each lane, or a page of the one that `show` names."""
    wanted = _filters(session, owner, query)
    if query.show:
        return [_lane(session, query.show, wanted, query)]
    names, head = _BOARD if query.view == "board" else _LIST, PageQuery(limit=_PER_LANE)
    # Someone who looks for a certain task wants it however old it is.
    recent = not (query.q or query.parent or query.due)
    return [_lane(session, name, wanted, head, recent=recent and name == "finished") for name in names]


def _lane(
    session: Session, name: str, wanted: list[ColumnElement[bool]], page: PageQuery, *, recent: bool = False
) -> Lane:
    conditions = [*wanted, _condition(name, session.now)]
    if recent:
        conditions.append(Task.finished_at >= session.now - _RECENT)
    ended = name in ("finished", "done", "failed", "cancelled")
    order = (Task.finished_at, Task.id) if ended else (Task.place, Task.id)
    found = paged(session, select(Task).where(*conditions), page, order, lambda task: task, descending=ended)
    count = len(found.items)
    if found.next_cursor or page.cursor:
        count = session.scalar(select(func.count()).select_from(Task).where(*conditions)) or 0
    return Lane(name, LABELS[name], count, found.items, found.next_cursor, recent)


def _condition(name: str, now: datetime) -> ColumnElement[bool]:
    """Every task is in exactly one of the board's lanes."""
    unfinished, not_yours = Task.finished_at.is_(None), Task.inbox_kind.is_(None) & (Task.pending_asks == 0)
    is_open = unfinished & not_yours & (Task.status == "open")
    return {
        "later": is_open & (Task.queue.is_(None) | (PUT_OFF & (Task.not_before > now))),
        "ready": is_open & is_ready(now),
        "claimed": unfinished & not_yours & (Task.status == "claimed"),
        "yours": IS_LIVE & (Task.inbox_kind.is_not(None) | (Task.pending_asks > 0)),
        "finished": Task.finished_at.is_not(None) & Task.inbox_kind.is_(None),
        "stuck": IS_STUCK,
    }.get(name, Task.finished_at.is_not(None) & (Task.status == name))


def _filters(session: Session, owner: Owner, query: LaneQuery) -> list[ColumnElement[bool]]:
    shared = TaskQuery(**query.model_dump(include={"project", "agent_id", "priority", "parent"}))
    wanted = conditions_of(session, owner, shared)
    for word in (query.q or "").split()[:_MOST_WORDS]:
        wanted.append(Task.title.icontains(word, autoescape=True) | (Task.id == word) | (Task.ref == word))
    if query.due:
        ahead = session.now + timedelta(days=7 * (query.due == "week"))
        limit = session.now if query.due == "overdue" else day_of(session, ahead).until
        wanted += [Task.finished_at.is_(None), Task.due < limit]
    return wanted


def progress_of(session: Session, tasks: Sequence[Task]) -> dict[str, tuple[int, int]]:
    """For those that have children: how many of them are finished, and how many there are."""
    counts = select(Task.parent_id, func.count(Task.finished_at), func.count()).group_by(Task.parent_id)
    rows = session.execute(counts.where(Task.parent_id.in_([task.id for task in tasks])))
    return {str(parent_id): (finished, total) for parent_id, finished, total in rows}


def next_start(session: Session) -> datetime | None:
    """When a task next becomes ready by itself, which makes no row in the feed."""
    return session.scalar(select(func.min(Task.not_before)).where(PUT_OFF, Task.not_before > session.now))
