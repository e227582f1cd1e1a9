"""Which of a search's candidates are outdated or rejected. The database is asked about each only once."""

from app.citations.marks import outdated
from app.citations.schemas import Outdated
from app.core.storage.session import Session
from app.entries.rejections import rejected_proposals
from app.runs.acting import Actor


class Doubts:
    def __init__(self, session: Session, reader: Actor) -> None:
        self._session, self._reader = session, reader
        self._asked: set[str] = set()
        self.outdated: dict[str, Outdated] = {}
        self.rejected: set[str] = set()

    def look_up(self, ids: list[str]) -> None:
        new = [id for id in ids if id not in self._asked]
        self._asked.update(new)
        self.outdated |= outdated(self._session, self._reader, new)
        self.rejected.update(rejected_proposals(self._session, new))

    def among(self, ids: list[str]) -> set[str]:
        self.look_up(ids)
        return self.rejected.union(self.outdated).intersection(ids)
