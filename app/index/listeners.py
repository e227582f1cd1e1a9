from app.core.feed.publishing import Happening, listens
from app.core.storage.session import Session
from app.index.store import read_again


@listens("moved")
def follow_a_move(session: Session, _happening: Happening) -> None:
    read_again(session)
