from sqlalchemy import delete

from app.core.storage.session import Session
from app.events import Purged, listens
from app.transfer.models import Imported


@listens(Purged)
def forget_import(session: Session, purged: Purged) -> None:
    session.execute(delete(Imported).where(Imported.subject_id == purged.subject_id))
