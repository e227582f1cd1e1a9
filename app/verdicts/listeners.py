"""Noticing a verdict, whether the owner gave it in the Inbox or by changing the subject itself."""

from sqlalchemy import select

from app.core.principal import ORBIT, Owner
from app.core.storage.session import Session
from app.entries.models import Entry
from app.entries.versions import get_version
from app.events import (
    DecisionChanged,
    EntryChanged,
    Event,
    InboxOpened,
    InboxReopened,
    InboxResolved,
    ProposalDisplaced,
)
from app.inbox.models import InboxItem
from app.inbox.rejections import AS_FALSE, rejection_of
from app.verdicts.telling import OUTCOMES, SUBJECTS, latest_verdict, take_back, tell, tell_held, tell_replaced


def tell_of_resolution(session: Session, resolved: InboxResolved) -> None:
    if not (resolved.item_kind in SUBJECTS and resolved.resolution in OUTCOMES and isinstance(resolved.by, Owner)):
        return
    item = session.get_one(InboxItem, resolved.item_id)
    # Filing a result or a remark is housekeeping. Rejecting what was already in force is news.
    overruled = resolved.resolution == AS_FALSE or (resolved.resolution == "reject" and item.kind != "result")
    if item.needs_action or item.reason or overruled:
        tell(session, resolved.by, item)


def tell_of_decision(session: Session, changed: DecisionChanged) -> None:
    if isinstance(changed.by, Owner) and changed.status not in ("proposed", "superseded"):
        for item in _passed_over(session, changed):
            item.resolution = "approve" if changed.status == "open" else "reject"
            tell(session, changed.by, item)


def tell_of_entry(session: Session, changed: EntryChanged) -> None:
    if changed.status == "superseded":
        for item in _passed_over(session, changed):
            successor = session.get(Entry, session.get_one(Entry, item.subject_id).superseded_by)
            if successor and successor.author != item.agent_id:
                tell_replaced(session, item, f"the entry {successor.id}")
    elif isinstance(changed.by, Owner):
        for item in _passed_over(session, changed):
            entry = session.get_one(Entry, item.subject_id)
            proposed, served = get_version(session, entry, item.version), get_version(session, entry)
            # A version that was held back is not what the owner edited.
            taken = proposed.state == "accepted" or served.content == proposed.content
            granted = entry.status == "active" and entry.trust == (proposed.proposed_trust or proposed.trust)
            item.resolution = "approve" if taken and granted else "reject"
            tell(session, changed.by, item)


def tell_of_displacement(session: Session, displaced: ProposalDisplaced) -> None:
    item, entry = session.get_one(InboxItem, displaced.item_id), session.get_one(Entry, displaced.subject_id)
    proposed = get_version(session, entry, item.version)
    taken = get_version(session, entry).content.strip() == proposed.content.strip()
    if isinstance(displaced.by, Owner) and taken and (entry.is_knowledge or proposed.proposed_trust != "authoritative"):
        item.resolution = "approve"
        tell(session, displaced.by, item)
    else:
        tell_replaced(session, item, f"version {entry.latest_version}")


def tell_of_hold(session: Session, opened: InboxOpened) -> None:
    """Orbit itself asks for a review only of a rewording that it has taken out of service."""
    if opened.by is ORBIT and opened.item_kind == "ratification":
        item = session.get_one(InboxItem, opened.item_id)
        if rejected := rejection_of(session, (item.detail or {}).get("repeats")):
            tell_held(session, item, rejected)


def _passed_over(session: Session, changed: Event) -> list[InboxItem]:
    """The proposals that this transaction took off the Inbox without resolving them."""
    replaced = select(InboxItem).filter_by(
        subject_id=changed.subject_id, state="replaced", resolved_at=session.now, resolution=None, needs_action=True
    )
    return list(session.scalars(replaced.where(InboxItem.kind.in_(SUBJECTS))))


def take_back_on_undo(session: Session, reopened: InboxReopened) -> None:
    told = latest_verdict(session, reopened.subject_id)
    if told and told.verdict and told.verdict["item_id"] == reopened.item_id and isinstance(reopened.by, Owner):
        take_back(session, reopened.by, told)


def take_back_on_return(session: Session, opened: InboxOpened) -> None:
    """Undoing the verdict on a conflict brings its proposal back as a new item."""
    if not (isinstance(opened.by, Owner) and opened.item_kind in SUBJECTS):
        return
    if told := latest_verdict(session, opened.subject_id):
        take_back(session, opened.by, told)
