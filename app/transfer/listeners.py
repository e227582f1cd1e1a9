from sqlalchemy import delete

from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.transfer.models import Imported


@listens("purged")
def forget_import(session: Session, purged: Happening) -> None:
    session.execute(delete(Imported).where(Imported.subject_id == purged.subject_id))
