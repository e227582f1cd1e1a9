"""Filing one file of a folder: a note as an entry, anything else as a file."""

from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import delete

from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.arguments.warnings import warn
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.entries.drafts import Draft
from app.entries.editing import create_entry, update_entry
from app.entries.filing import file_entry
from app.entries.models import Entry
from app.entries.schemas import EntryCreate, EntryUpdate, Filing
from app.entries.versions import get_version
from app.files import blobs
from app.files.filing import add_file
from app.files.models import File
from app.files.naming import ref_for
from app.files.schemas import FileUpdate, Placement
from app.files.service import update_file
from app.files.store import Spool
from app.runs.acting import owner_in
from app.transfer import layout, origins, reimporting
from app.transfer.models import Imported
from app.transfer.note_text import NOTE_BYTES, NOTE_ENDINGS, TOO_LONG, note_text
from app.transfer.notes import Note, read_note
from app.transfer.schemas import ImportCreate, ImportOutcome


def import_one(runtime: Runtime, owner: Owner, wanted: ImportCreate, spool: Spool) -> ImportOutcome:
    path, place = PurePosixPath(wanted.path), layout.PLACE.fullmatch(wanted.exported or "")
    if place and place["kind"] in ("files", "tables"):
        return reimporting.import_file(runtime, owner, wanted, place, spool)
    text = _as_text(path, spool)
    if text and (parts := layout.split_exported(text)):
        return reimporting.import_note(runtime, owner, wanted, place, *parts, spool.sha256)
    if place:
        # The owner's own note, added to an export, belongs to the project whose folder it is in.
        wanted.project = wanted.project or reimporting.project_of(place)
    if text is not None:
        note = read_note(text, path)
        if len(note.content) <= MAX_CONTENT_CHARS:
            return _note(runtime, owner, wanted, note, spool.sha256) if note.content else ImportOutcome(status="empty")
        warn(TOO_LONG)
    placement = Placement.parse({"ref": ref_for(wanted.path), "name": path.name})
    with blobs.kept(runtime, spool) as content, runtime.database.write() as session:
        return _file(session, owner, wanted, placement, content)


def _note(runtime: Runtime, owner: Owner, wanted: ImportCreate, note: Note, sha256: str) -> ImportOutcome:
    fields = {"title": note.title, "content": note.content, "tags": note.tags, "kind": "note"}
    entry = EntryCreate.parse(fields | {"ref": ref_for(str(PurePosixPath(wanted.path).with_suffix("")))})
    draft = replace(Draft.of(entry), note_path=wanted.path)
    with runtime.database.write() as session:
        project, earlier, outcome = _earlier(session, owner, Entry, wanted, sha256)
        if outcome:
            return outcome
        entry.project = earlier.project if earlier else project
        entry.ref = earlier.ref if earlier else origins.free_ref(session, Entry, project, entry.ref)
        entry.trust = wanted.trust
        entry.created_at = wanted.modified_at if earlier else note.written or wanted.modified_at
        filed = create_entry(session, owner, entry, draft)
        origins.remember(session, wanted, origins.place_of(wanted), project, filed.id, sha256)
        return origins.outcome(filed.id, filed.version, earlier)


def _file(
    session: Session, owner: Owner, wanted: ImportCreate, placement: Placement, content: blobs.Kept
) -> ImportOutcome:
    project, earlier, outcome = _earlier(session, owner, File, wanted, content.sha256)
    if outcome:
        blobs.give_up(session, content)
        return outcome
    placement.ref = earlier.ref if earlier else origins.free_ref(session, File, project, placement.ref)
    actor = owner_in(session, owner, earlier.project if earlier else project)
    stored = add_file(session, actor, placement, content, written_at=session.moment(wanted.modified_at))
    origins.remember(session, wanted, origins.place_of(wanted), project, stored.id, content.sha256)
    return origins.outcome(stored.id, stored.version, earlier)


def _as_text(path: PurePosixPath, spool: Spool) -> str | None:
    if path.suffix.lower() not in NOTE_ENDINGS:
        return None
    spool.file.seek(0)
    return note_text(spool.file.read(NOTE_BYTES + 1), "import")


def relabel_entry(session: Session, owner: Owner, entry: Entry, title: str | None, trust: str | None) -> bool:
    """False if it has this title and trust already. The new version keeps the date of the text, which is no newer."""
    if title in (None, entry.title) and trust in (None, entry.trust):
        return False
    fields = {"content": get_version(session, entry).content, "title": title or entry.title, "trust": trust}
    draft = Draft.of(Filing.parse(fields | {"ref": entry.ref}))
    file_entry(session, owner_in(session, owner, entry.project), draft, written_at=entry.updated_at)
    return True


def _earlier(
    session: Session, owner: Owner, model: Any, wanted: ImportCreate, sha256: str
) -> tuple[str, Any, ImportOutcome | None]:
    """The project, what this path became in it last time, and the outcome if there is nothing to file."""
    project, place = owner_in(session, owner, wanted.project).project, origins.place_of(wanted)
    earlier, imported_sha256 = origins.find(session, model, place, project, wanted.was)
    if earlier is None:
        earlier, imported_sha256 = origins.find(session, Entry if model is File else File, place, project, wanted.was)
    if earlier is None or imported_sha256 is None:
        return project, None, None
    if wanted.was:
        origins.remember(session, wanted, place, project, earlier.id, imported_sha256)
    if imported_sha256 == sha256:
        is_note = isinstance(earlier, Entry) and earlier.status == "active"
        if is_note and relabel_entry(session, owner, earlier, None, wanted.trust):
            return project, earlier, origins.outcome(earlier.id, earlier.version, earlier)
        return project, earlier, ImportOutcome(status="unchanged", id=earlier.id)
    if earlier.archived_at if isinstance(earlier, File) else earlier.status != "active":
        return project, earlier, ImportOutcome(status="archived", id=earlier.id)
    if isinstance(earlier, model):
        return project, earlier, None
    _retire(session, owner, earlier)
    return project, None, None


def _retire(session: Session, owner: Owner, earlier: Entry | File) -> None:
    """A note that now has to be a file, or the reverse, must not leave its old text in search."""
    if isinstance(earlier, File):
        update_file(session, owner, earlier.id, FileUpdate(archived=True))
    else:
        update_entry(session, owner, earlier.id, EntryUpdate(archived=True))
    session.execute(delete(Imported).filter_by(subject_id=earlier.id))
