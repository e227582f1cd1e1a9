from sqlalchemy import delete

from app.core.storage.session import Session
from app.events import Purged, listens
from app.inbox.models import InboxItem


@listens(Purged)
def erase_items(session: Session, purged: Purged) -> None:
    session.execute(delete(InboxItem).where(InboxItem.subject_id == purged.subject_id))
