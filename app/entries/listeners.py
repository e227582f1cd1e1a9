from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.entries.attachments import detach


@listens("purged")
def erase_attachment(session: Session, purged: Happening) -> None:
    detach(session, purged.subject_id)
