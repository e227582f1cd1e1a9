"""Keeping the places and the mentions up to date."""

import posixpath

from sqlalchemy import bindparam, delete, insert, select

from app.core.background.jobs import job
from app.core.runtime import Runtime
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.entries.models import Entry, EntryVersion
from app.entries.versions import hold_entry
from app.events import EntryChanged, EntryFiled, Purged
from app.links.models import Mention, Place
from app.links.syntax import LONGEST_TARGET, aliases_in, links_in, path_key

_SERVED_TEXT = Prepared(
    select(EntryVersion.content)
    .join(Entry, (Entry.id == EntryVersion.entry_id) & (Entry.version == EntryVersion.version))
    .where(Entry.id == bindparam("id"))
)
_FORGET = Prepared(delete(Mention).where(Mention.entry_id == bindparam("id")))


def put_in_place(session: Session, subject_id: str, root: str, path: str) -> None:
    key = path_key(path)
    name = posixpath.basename(key)[:LONGEST_TARGET]
    session.merge(Place(subject_id=subject_id, root=root, folder=posixpath.dirname(path), key=key, name=name))


def erase_place(session: Session, purged: Purged) -> None:
    session.execute(delete(Place).filter_by(subject_id=purged.subject_id))


def follow_links(session: Session, event: EntryFiled | EntryChanged) -> None:
    assert event.subject_id
    if isinstance(event, EntryFiled) and event.version == 1:
        # The session still holds the version that it has just stored.
        _insert_mentions(session, event.subject_id, session.get_one(EntryVersion, (event.subject_id, 1)).content)
    else:
        record_mentions(session, event.subject_id)


def record_mentions(session: Session, entry_id: str) -> None:
    session.flush()
    _FORGET.rows(session, id=entry_id)
    _insert_mentions(session, entry_id, _SERVED_TEXT.scalar(session, id=entry_id) or "")


def _insert_mentions(session: Session, entry_id: str, text: str) -> None:
    rows = [{"kind": link.kind, "target": link.target, "name": link.name} for link in links_in(text)]
    rows += [{"kind": "alias", "target": alias, "name": alias.rpartition("/")[2]} for alias in aliases_in(text)]
    if rows:
        session.connection().execute(insert(Mention), [row | {"entry_id": entry_id} for row in rows])


@job("find_links")
def find_links(runtime: Runtime, entry_id: str) -> None:
    """Queued by a migration, for the entries that were filed before Orbit read links."""
    with runtime.database.write() as session:
        hold_entry(session, entry_id)
        record_mentions(session, entry_id)
