"""The owner's verdict on a conflict, and taking it back."""

from sqlalchemy import select

from app.conflicts import steps
from app.conflicts.models import KIND, Dispute
from app.conflicts.sides import hold
from app.core.errors import Conflict
from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve


def _hold_both(session: Session, subject_id: str) -> None:
    """Either side's writer locks it and then the item, so both are locked first here as well."""
    hold(session, subject_id, *session.scalars(select(Dispute.existing_id).filter_by(new_id=subject_id).distinct()))


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot:
    dispute = session.get_one(Dispute, item.id)
    taken: list[Snapshot | None] = []
    assert item.detail
    if how.resolution == "keep_existing" and (earlier := steps.fallback_version(session, item.detail)):
        taken.append(steps.revert(session, owner, earlier))
    elif how.resolution == "keep_existing":
        taken.append(steps.drop(session, owner, dispute.new_id, item.version))
    elif how.resolution == "replace":
        taken.append(steps.retire(session, owner, dispute.existing_id, dispute.new_id))
        taken.append(steps.raise_to(session, owner, dispute.new_id, item.version, item.detail["existing"]))
    return {"steps": list(filter(None, taken)), "stamps": hold(session, dispute.new_id, dispute.existing_id)}


def _undo(session: Session, owner: Owner, item: InboxItem, snapshot: Snapshot) -> None:
    if hold(session, *snapshot["stamps"]) != snapshot["stamps"]:
        raise Conflict("One of the two has changed since, so this cannot be undone. Edit them instead.")
    for step in reversed(snapshot["steps"]):
        version = steps.take_back(session, owner, step)
        if step["id"] == item.subject_id:
            item.version = version


CONFLICT_ITEMS = InboxKind(KIND, ("keep_existing", "replace", "keep_both"), _resolve, _undo, _hold_both)
