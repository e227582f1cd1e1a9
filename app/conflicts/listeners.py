from app.conflicts import disputes
from app.core.background.jobs import enqueue
from app.core.storage.session import Session
from app.events import DecisionChanged, DecisionFiled, EntryChanged, EntryFiled, Purged, listens

_STANDING = ("active", "open", "proposed")


@listens(EntryFiled, EntryChanged, DecisionFiled, DecisionChanged)
def check_later(session: Session, event: EntryFiled | EntryChanged | DecisionFiled | DecisionChanged) -> None:
    assert event.subject_id
    if isinstance(event, EntryChanged | DecisionChanged) or event.version > 1:
        disputes.withdraw(session, event.subject_id)
    if isinstance(event, EntryFiled) or event.status in _STANDING:
        enqueue(session, disputes.CHECK, event.subject_id)


@listens(Purged)
def erase_conflicts(session: Session, purged: Purged) -> None:
    assert purged.subject_id
    disputes.erase(session, purged.subject_id)
