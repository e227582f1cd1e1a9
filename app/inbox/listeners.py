from sqlalchemy import delete

from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.inbox.models import InboxItem


@listens("purged")
def erase_items(session: Session, purged: Happening) -> None:
    session.execute(delete(InboxItem).where(InboxItem.subject_id == purged.subject_id))
