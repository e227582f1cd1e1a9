"""Archiving, withdrawing and bringing back the entry or file that a synced item became."""

from datetime import datetime
from typing import Any

from sqlalchemy import select

from app.core.background.jobs import enqueue
from app.core.principal import Owner
from app.core.storage.columns import UtcTime
from app.core.storage.session import Session
from app.entries import versions
from app.entries.editing import purge_entry
from app.entries.models import Entry, EntryVersion
from app.events import publish_purge
from app.files.filing import EXTRACT_JOB
from app.files.models import File
from app.files.schemas import FileUpdate
from app.files.service import get_version, update_file
from app.projects.service import ensure_project
from app.sync.models import SyncedItem
from app.transfer.origins import free_ref

Subject = Entry | File


def subject_of(session: Session, item: SyncedItem) -> Subject | None:
    """None for what was purged, and for a withdrawn entry."""
    if item.id.startswith("ent_"):
        return versions.hold_entry(session, item.id)
    return session.get(File, item.id, with_for_update=True)


def is_current(subject: Subject) -> bool:
    return subject.status == "active" if isinstance(subject, Entry) else not subject.archived_at


def mark(subject: Subject) -> str:
    """Is different once the owner has restored the subject and archived it again."""
    if isinstance(subject, Entry):
        return str(subject.revision)
    return str(subject.archived_at and subject.archived_at.timestamp())


def archive(session: Session, owner: Owner, item: SyncedItem) -> bool:
    """False if there was nothing left to archive."""
    subject, item.state = subject_of(session, item), "gone"
    if subject is None or not is_current(subject):
        return False
    _set_archived(session, owner, subject, True)
    item.archived_as = mark(subject)
    return True


def revive(session: Session, owner: Owner, item: SyncedItem) -> bool:
    """False if it is not sync's own archiving or withdrawal that keeps it away."""
    was, item.state = item.state, "present"
    if was == "withdrawn" and item.withdrawn:
        _put_back(session, owner, item.withdrawn)
        item.withdrawn = None
    subject, archived_as, item.archived_as = subject_of(session, item), item.archived_as, None
    if subject is None or was == "present":
        return False
    if not is_current(subject) and archived_as == mark(subject):
        _set_archived(session, owner, subject, False)
        # Withdrawing a file ends the jobs about it.
        if isinstance(subject, File) and get_version(session, subject).searchable is None:
            enqueue(session, EXTRACT_JOB, subject.id)
    elif was == "withdrawn" and isinstance(subject, Entry):
        versions.changed(session, owner, subject, "Restored")
    return is_current(subject)


def withdraw(session: Session, owner: Owner, item: SyncedItem) -> None:
    """An entry is purged, so that no way of reading has to remember to hide it. The item keeps a copy, since one
    mistyped pattern must not cost every note its history. An archived file is closed to agents already."""
    subject = subject_of(session, item)
    if isinstance(subject, Entry):
        history = session.scalars(select(EntryVersion).filter_by(entry_id=subject.id)).all()
        item.withdrawn = {"entry": _packed(subject), "versions": [_packed(each) for each in history]}
        purge_entry(session, owner, subject.id)
        for version in history:
            session.expunge(version)
    elif subject:
        archive(session, owner, item)
        publish_purge(session, owner, "file", subject.id)
    item.state = "withdrawn"


def _set_archived(session: Session, owner: Owner, subject: Subject, archived: bool) -> None:
    if isinstance(subject, Entry):
        versions.set_status(session, owner, subject, "archived" if archived else "active")
    else:
        update_file(session, owner, subject.id, FileUpdate(archived=archived))


def _put_back(session: Session, owner: Owner, kept: dict[str, Any]) -> None:
    entry = Entry(**_unpacked(Entry, kept["entry"]))
    entry.project, entry.pending_review = ensure_project(session, owner, entry.project), False
    entry.ref = free_ref(session, Entry, entry.project, entry.ref)
    session.add(entry)
    session.flush()
    session.add_all(EntryVersion(**_unpacked(EntryVersion, each)) for each in kept["versions"])
    session.flush()


def _packed(row: Entry | EntryVersion) -> dict[str, Any]:
    values = {column.name: getattr(row, column.name) for column in row.__table__.c}
    return {name: value.isoformat() if isinstance(value, datetime) else value for name, value in values.items()}


def _unpacked(model: type[Entry | EntryVersion], values: dict[str, Any]) -> dict[str, Any]:
    kept = ((column, values[column.name]) for column in model.__table__.c if column.name in values)
    return {
        column.name: datetime.fromisoformat(value) if value and isinstance(column.type, UtcTime) else value
        for column, value in kept
    }
