from app.core.feed import Happening, listens
from app.core.session import Session
from app.index.store import read_again


@listens("moved")
def follow_a_move(session: Session, _happening: Happening) -> None:
    read_again(session)
