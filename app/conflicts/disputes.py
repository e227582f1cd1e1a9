"""What is disputed, and what happens to a conflict when one of its sides changes."""

from collections.abc import Sequence

from sqlalchemy import bindparam, delete, select, update

from app.conflicts.models import NOTED, UNSETTLED, Dispute
from app.core.background.jobs import enqueue
from app.core.principal import Principal
from app.core.storage.prepared import Prepared, among
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.schemas import ItemView
from app.inbox.service import item_view

CHECK = "check_conflicts"

_INVOLVING = (Dispute.new_id == bindparam("side")) | (Dispute.existing_id == bindparam("side"))
_SIDES = (Dispute.new_id, Dispute.existing_id, Dispute.new_project, Dispute.existing_project, Dispute.held_back)
_AGAINST = InboxItem.detail["existing"]["trust"].as_string()
OPEN_DISPUTES = Prepared(
    select(*_SIDES, InboxItem.state, _AGAINST.label("against"))
    .join(InboxItem)
    .where(among(Dispute.new_id, "ids") | among(Dispute.existing_id, "ids"))
    .where((InboxItem.state == "open") | (InboxItem.state == NOTED))
)
_UNRESOLVED = Prepared(
    select(Dispute.item_id, Dispute.new_id, InboxItem.needs_action)
    .join(InboxItem)
    .where(_INVOLVING, InboxItem.state != "resolved")
)


def disputed(session: Session, ids: Sequence[str], by: Principal) -> set[str]:
    """Those of these that are a side of an open conflict. A key must see both sides to learn of it."""
    found: set[str] = set()
    for row in OPEN_DISPUTES.rows(session, ids=list(ids)) if ids else ():
        if by.sees(row.new_project) and by.sees(row.existing_project):
            found |= set() if row.held_back else {row.new_id}
            # With no item by which to settle it, a trusted text would stay marked for ever.
            found |= {row.existing_id} if row.state == "open" or row.against == "exploratory" else set()
    return found.intersection(ids)


def items_against(session: Session, existing_id: str, limit: int) -> list[ItemView]:
    """The open conflicts in which this is the existing side. Those in which it is the new one have it as subject."""
    items = select(InboxItem).join(Dispute).where(Dispute.existing_id == existing_id, InboxItem.state == "open")
    return [item_view(session, item) for item in session.scalars(items.order_by(InboxItem.id.desc()).limit(limit))]


def items_about(session: Session, side_id: str, limit: int) -> list[InboxItem]:
    """All that make this one disputed, in the Inbox or not."""
    items = select(InboxItem).join(Dispute).where(_INVOLVING, InboxItem.state.in_(UNSETTLED))
    marks_it = (InboxItem.state == "open") | (Dispute.new_id == side_id) | (_AGAINST == "exploratory")
    return list(session.scalars(items.where(marks_it).order_by(InboxItem.id.desc()).limit(limit), {"side": side_id}))


def withdraw(session: Session, subject_id: str) -> None:
    """Take a side's conflicts off the Inbox, and have the other sides checked again."""
    rows = _UNRESOLVED.rows(session, side=subject_id)
    if rows:
        still_open = InboxItem.id.in_([row.item_id for row in rows]), InboxItem.state.in_(UNSETTLED)
        session.connection().execute(update(InboxItem).where(*still_open).values(state="replaced", group=None))
    for other_id in sorted({row.new_id for row in rows if row.needs_action} - {subject_id}):
        enqueue(session, CHECK, other_id)


def erase(session: Session, subject_id: str) -> None:
    items = delete(InboxItem).where(InboxItem.id.in_(select(Dispute.item_id).where(_INVOLVING)))
    session.connection().execute(items, {"side": subject_id})
