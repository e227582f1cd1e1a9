from app.conflicts import disputes
from app.core.background.jobs import enqueue
from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session

_STANDING = ("active", "open", "proposed")


@listens("entry.filed", "entry.changed", "decision.filed", "decision.changed")
def check_later(session: Session, happening: Happening) -> None:
    assert happening.subject_id and happening.data
    if happening.kind.endswith(".changed") or happening.data["version"] > 1:
        disputes.withdraw(session, happening.subject_id)
    if happening.data.get("status", "active") in _STANDING:
        enqueue(session, disputes.CHECK, happening.subject_id)


@listens("purged")
def erase_conflicts(session: Session, purged: Happening) -> None:
    assert purged.subject_id
    disputes.erase(session, purged.subject_id)
