from sqlalchemy import delete

from app.core.storage.session import Session
from app.events import Purged, listens
from app.runs.models import RunItem


@listens(Purged)
def erase_titles(session: Session, purged: Purged) -> None:
    session.execute(delete(RunItem).where(RunItem.subject_id == purged.subject_id))
