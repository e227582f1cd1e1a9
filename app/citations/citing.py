"""Recording the sources of a version. A URL is only ever text: nothing fetches it."""

import re

from sqlalchemy import Integer, Text, bindparam, delete, insert, select

from app.citations.models import Citation
from app.citations.schemas import ID
from app.citations.subjects import find_subject
from app.core.arguments.warnings import warn
from app.core.errors import Invalid, NotFound
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import Purged
from app.runs.acting import Actor

_ID = re.compile(ID)
_URL = re.compile(r"[a-z][a-z\d+.-]+:\S.*|www\.\S+", re.IGNORECASE)
_SOURCE = (Citation.position, Citation.source_id, Citation.source_version, Citation.url)
_EARLIER = select(bindparam("item", type_=Text), bindparam("to", type_=Integer), *_SOURCE).where(
    Citation.item_id == bindparam("earlier_item"), Citation.version == bindparam("earlier")
)
_CARRY_OVER = Prepared(insert(Citation).from_select([Citation.item_id, Citation.version, *_SOURCE], _EARLIER))


def checked_sources(session: Session, actor: Actor, sources: list[str]) -> list[dict[str, object]]:
    found: list[dict[str, object]] = []
    for source in sources:
        if _URL.fullmatch(source):
            found.append({"source_id": None, "source_version": None, "url": source})
        elif not _ID.fullmatch(source):
            raise Invalid(
                f"sources: {source[:200]!r} is neither a URL nor the id of an entry, decision, table or file. "
                "Nothing was saved."
            )
        elif subject := find_subject(session, actor, source):
            found.append({"source_id": subject.id, "source_version": subject.version, "url": None})
            if not subject.stands:
                warn(f"sources: {source} has been archived, replaced or ended. Check that it still holds.")
        else:
            raise NotFound(f"sources: there is nothing with the id {source[:200]!r}. Nothing was saved.")
    return found


def cite(session: Session, actor: Actor, item_id: str, version: int, sources: list[str] | None) -> None:
    """With None the version keeps the sources that it has."""
    if sources is None:
        return
    found = [each for each in checked_sources(session, actor, sources) if each["source_id"] != item_id]
    session.execute(delete(Citation).filter_by(item_id=item_id, version=version))
    if found:
        rows = [each | {"item_id": item_id, "version": version, "position": at} for at, each in enumerate(found)]
        session.connection().execute(insert(Citation), rows)


def carry_over(session: Session, item_id: str, earlier: int, version: int, *, from_id: str | None = None) -> None:
    """Give a new version the sources of the one that it follows on from."""
    _CARRY_OVER.rows(session, item=item_id, to=version, earlier_item=from_id or item_id, earlier=earlier)


def erase_citations(session: Session, purged: Purged) -> None:
    named = (Citation.item_id == purged.subject_id) | (Citation.source_id == purged.subject_id)
    session.execute(delete(Citation).where(named))
