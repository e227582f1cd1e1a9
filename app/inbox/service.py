"""Opening, replacing and listing items."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from sqlalchemy import bindparam, delete, func, select, update

from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt, one_line
from app.core.background.sweeps import sweep
from app.core.errors import NotFound
from app.core.ids import new_id
from app.core.principal import ORBIT, Owner, Principal
from app.core.runtime import Runtime
from app.core.storage.paging import Page, paged
from app.core.storage.prepared import Prepared, among, inserting
from app.core.storage.session import Session
from app.events import InboxOpened, InboxReopened, InboxResolved, Purged, publish
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import InboxQuery, ItemView
from app.projects.aliases import current_slug

FILED_AFTER = timedelta(days=7)

OPEN_GROUPS = ("needs_action", "ready_to_file")

_REPLACE = Prepared(
    update(InboxItem)
    .where(
        InboxItem.subject_id == bindparam("subject"),
        InboxItem.state == "open",
        among(InboxItem.kind, "kinds"),
    )
    .values(state="replaced", group=None, resolved_at=bindparam("now"))
)


@dataclass(frozen=True)
class NewItem:
    kind: str
    subject_id: str
    title: str
    version: int = 1
    agent_id: str | None = None
    project: str | None = None
    needs_action: bool = True
    detail: dict[str, Any] | None = None


def short_title(text: str) -> str:
    return excerpt(one_line(text[: 10 * MAX_TITLE_CHARS]), MAX_TITLE_CHARS)


def open_group(needs_action: bool) -> str:
    return "needs_action" if needs_action else "ready_to_file"


def open_item(session: Session, by: Principal, new: NewItem, *, problem: bool = False, times: int = 1) -> str:
    item_id, title = new_id("inb"), short_title(new.title)
    row = vars(new) | {
        "id": item_id,
        "title": title,
        "group": open_group(new.needs_action),
        "state": "open",
        "count": times,
        "resolution": None,
        "reason": None,
        "undo": None,
        "resolved_at": None,
        "resolved_by": None,
        "standing_since": session.now if problem else None,
        "created_at": session.now,
        "sorted_at": session.now,
    }
    inserting(InboxItem).rows(session, **row)
    if new.needs_action and not problem:
        publish(
            session,
            InboxOpened(by, title, new.subject_id, new.agent_id, new.project, item_id=item_id, item_kind=new.kind),
        )
    return item_id


def replace_items(session: Session, subject_id: str, kinds: Collection[str]) -> None:
    """Take a subject's open items off the Inbox, because it has changed under them."""
    _REPLACE.rows(session, subject=subject_id, kinds=list(kinds), now=session.now)


def mark_resolved(
    session: Session, by: Principal, item: InboxItem, resolution: str, undo: dict[str, Any] | None
) -> None:
    item.state, item.group, item.resolution, item.undo = "resolved", "recently_actioned", resolution, undo
    item.resolved_at, item.sorted_at, item.resolved_by = session.now, session.now, by.label
    _announce(session, by, item, InboxResolved, f"{resolution.replace('_', ' ').capitalize()}: {item.title}")


def reopen(session: Session, owner: Owner, item: InboxItem) -> None:
    item.state, item.group, item.sorted_at = "open", open_group(item.needs_action), session.now
    item.resolution = item.reason = item.undo = item.resolved_at = item.resolved_by = None
    _announce(session, owner, item, InboxReopened, f"Undone: {item.title}")


def _announce(session: Session, by: Principal, item: InboxItem, event: type[InboxResolved], text: str) -> None:
    publish(
        session,
        event(
            by,
            text,
            item.subject_id,
            item.agent_id,
            item.project,
            item_id=item.id,
            item_kind=item.kind,
            resolution=item.resolution,
        ),
    )


def get_item(session: Session, item_id: str) -> InboxItem:
    item = session.get(InboxItem, item_id)
    if item is None:
        raise NotFound(f"There is no Inbox item with the id {item_id[:200]!r}. GET /api/v1/inbox lists them.")
    return item


def open_items(session: Session, subject_id: str, kind: str) -> list[InboxItem]:
    wanted = (InboxItem.subject_id == subject_id, InboxItem.kind == kind, InboxItem.state == "open")
    return list(session.scalars(select(InboxItem).where(*wanted)))


def item_view(session: Session, item: InboxItem) -> ItemView:
    view = ItemView.model_validate(item)
    view.resolutions = session.wiring.of(InboxKind)[item.kind].resolutions if item.state == "open" else ()
    view.can_undo = item.state == "resolved" and item.undo is not None
    return view


def list_items(session: Session, query: InboxQuery) -> Page[ItemView]:
    statement = select(InboxItem).where(InboxItem.group.in_([query.group] if query.group else OPEN_GROUPS))
    statement = statement.filter_by(**query.changes(without=("group", "agent_id", "limit", "cursor")))
    if query.agent_id:
        statement = statement.filter_by(agent_id=current_slug(session, "agent", query.agent_id))
    return paged(session, statement, query, (InboxItem.sorted_at, InboxItem.id), partial(item_view, session))


def count_items(session: Session, group: str) -> int:
    return session.scalar(select(func.count()).where(InboxItem.group == group)) or 0


def erase_items(session: Session, purged: Purged) -> None:
    session.execute(delete(InboxItem).where(InboxItem.subject_id == purged.subject_id))


@sweep(seconds=300)
def file_old_items(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        old = (InboxItem.group == "ready_to_file", InboxItem.sorted_at <= session.now - FILED_AFTER)
        filed = {"state": "filed", "group": None, "resolved_at": session.now, "resolved_by": ORBIT.label}
        session.execute(update(InboxItem).where(*old).values(filed))
