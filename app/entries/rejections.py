"""The owner's verdicts on claims, by which a repeat of a rejected one is recognised."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ForeignKey, bindparam, func, select
from sqlalchemy.orm import Mapped, aliased, mapped_column

from app.core.storage.columns import Base
from app.core.storage.prepared import Prepared, among
from app.core.storage.session import Session
from app.entries.models import Entry, EntryVersion
from app.inbox.models import InboxItem
from app.inbox.rejections import AS_FALSE, Rejected, statements


class JudgedClaim(Base):
    """A text that was rejected, or a repeat of one. The verdict is its item's, so that an undo needs nothing more."""

    __tablename__ = "judged_claims"

    item_id: Mapped[str] = mapped_column(ForeignKey(InboxItem.id, ondelete="CASCADE"), primary_key=True)
    statements: Mapped[list[str]]


# As a subquery, so that the few claims are read and not the whole Inbox.
_JUDGED = Prepared(
    select(JudgedClaim.item_id, JudgedClaim.statements).where(
        select(InboxItem.project).where(InboxItem.id == JudgedClaim.item_id).scalar_subquery() == bindparam("project")
    )
)


_proposed, _served = aliased(EntryVersion), aliased(EntryVersion)
# An entry that is served with a text which the owner refused as knowledge. Filing that text again changes nothing.
_REFUSALS = (
    select(InboxItem.reason)
    .join(_proposed, (_proposed.entry_id == InboxItem.subject_id) & (_proposed.version == InboxItem.version))
    .join(_served, _served.entry_id == InboxItem.subject_id)
    .where(InboxItem.subject_id == Entry.id, _served.version == Entry.version, Entry.trust != "authoritative")
    .where(InboxItem.kind == "ratification", InboxItem.resolution == "reject")
    .where(_proposed.state == "accepted", _proposed.content == _served.content)
)
IS_REJECTED = _REFUSALS.exists()
_item = aliased(InboxItem)
# As a subquery, so that an entry and its versions are read only for the few ids that have a rejection.
_REJECTIONS = select(_item.id).where(among(_item.subject_id, "ids"), _item.resolution == "reject")
_REJECTED = Prepared(_REFUSALS.add_columns(Entry.id).where(InboxItem.id.in_(_REJECTIONS)).order_by(InboxItem.id))


def rejected_proposals(session: Session, ids: Sequence[str]) -> dict[str, str | None]:
    """Those of these entries that are served though the owner rejected them, each with the reason if there is one."""
    return {row.id: row.reason for row in _REJECTED.rows(session, ids=list(ids))} if ids else {}


def verdict_of_false(session: Session, entry: Entry) -> Rejected | None:
    """If that is why the entry is archived."""
    if entry.status != "archived":
        return None
    verdicts = select(InboxItem).filter_by(subject_id=entry.id, version=entry.version, resolution=AS_FALSE)
    item = session.scalar(verdicts.order_by(InboxItem.resolved_at.desc()).limit(1))
    return Rejected(entry.id, True, item.reason) if item else None


def remember(session: Session, item: InboxItem, version: EntryVersion, resolution: str) -> None:
    # Settling a conflict uses a stand-in for an item, which has no id.
    if not item.id:
        return
    if resolution == AS_FALSE or (item.kind, resolution) == ("ratification", "reject"):
        session.merge(JudgedClaim(item_id=item.id, statements=sorted(statements(version.content))))
    elif repeated := (item.detail or {}).get("repeats"):
        # Approving a repeat lifts the verdict on what it repeats, whatever else it says.
        earlier = select(JudgedClaim.statements).join(InboxItem).where(InboxItem.subject_id == repeated)
        lifted = session.scalar(earlier.order_by(InboxItem.id.desc()).limit(1))
        session.merge(JudgedClaim(item_id=item.id, statements=lifted or []))


def earlier_rejection(session: Session, project: str, content: str) -> Rejected | None:
    """Of a text all of whose sentences this one has, unless the owner has approved or restored that since."""
    if not (judged := _JUDGED.rows(session, project=project)):
        return None
    said = statements(content)
    if not (ids := [row.item_id for row in judged if row.statements and said.issuperset(row.statements)]):
        return None
    verdicts = select(InboxItem).where(InboxItem.id.in_(ids), InboxItem.state == "resolved")
    standing: list[InboxItem] = []
    for item in session.scalars(verdicts.order_by(InboxItem.resolved_at.desc(), InboxItem.id.desc())):
        if item.resolution == "approve" or _is_restored(session, item):
            break
        standing.append(item)
    if not standing:
        return None
    as_false = any(item.resolution == AS_FALSE for item in standing)
    told = next((item for item in standing if item.reason), standing[0])
    return Rejected(told.subject_id, as_false, told.reason)


class FalseClaim(NamedTuple):
    entry_id: str
    project: str
    text: str
    rejected_at: datetime


def false_claims(session: Session, project: str, most_chars: int, limit: int) -> list[FalseClaim]:
    """The newest short texts that were rejected as false. `earlier_rejection` tells whether that still holds."""
    if not (ids := [row.item_id for row in _JUDGED.rows(session, project=project)]):
        return []
    rejected = (EntryVersion.entry_id == InboxItem.subject_id) & (EntryVersion.version == InboxItem.version)
    claims = (
        select(InboxItem.subject_id, InboxItem.project, EntryVersion.content, InboxItem.resolved_at)
        .join(EntryVersion, rejected)
        .where(InboxItem.id.in_(ids), InboxItem.resolution == AS_FALSE, func.length(EntryVersion.content) <= most_chars)
    )
    newest = claims.order_by(InboxItem.resolved_at.desc(), InboxItem.id.desc()).limit(limit)
    return [FalseClaim._make(row) for row in session.execute(newest)]


def _is_restored(session: Session, item: InboxItem) -> bool:
    entry = session.get_one(Entry, item.subject_id)
    return item.resolution == AS_FALSE and (entry.status, entry.version) == ("active", item.version)
