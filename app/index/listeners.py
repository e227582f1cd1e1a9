from app.core.storage.session import Session
from app.events import Renamed, listens
from app.index.store import read_again


@listens(Renamed)
def follow_a_move(session: Session, _event: Renamed) -> None:
    read_again(session)
