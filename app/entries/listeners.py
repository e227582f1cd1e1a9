from app.core.feed import Happening, listens
from app.core.session import Session
from app.entries.attachments import detach


@listens("purged")
def erase_attachment(session: Session, purged: Happening) -> None:
    detach(session, purged.subject_id)
