from app.core.storage.session import Session
from app.entries.attachments import detach
from app.events import Purged, listens


@listens(Purged)
def erase_attachment(session: Session, purged: Purged) -> None:
    detach(session, purged.subject_id)
