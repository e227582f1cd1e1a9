from sqlalchemy import delete

from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.runs.models import RunItem


@listens("purged")
def erase_titles(session: Session, purged: Happening) -> None:
    session.execute(delete(RunItem).where(RunItem.subject_id == purged.subject_id))
