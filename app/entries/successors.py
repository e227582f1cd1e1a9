"""What stands in the place of a superseded entry."""

from pydantic import BaseModel

from app.core.principal import Principal, find_visible
from app.core.storage.session import Session
from app.entries.models import Entry


class Successor(BaseModel):
    id: str
    title: str


def successor_of(session: Session, by: Principal, entry: Entry) -> Successor | None:
    """The last of the line that the reader can follow, since a replacement may have been replaced in turn."""
    last, seen = entry, {entry.id}
    while last.superseded_by and last.superseded_by not in seen:
        if (later := find_visible(session, by, Entry, last.superseded_by)) is None:
            break
        seen.add((last := later).id)
    return None if last is entry else Successor(id=last.id, title=last.title)
