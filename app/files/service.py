"""Finding, listing and archiving files."""

from sqlalchemy import select

from app.core.errors import Conflict, NotFound, check_version
from app.core.principal import AgentPrincipal, Owner, Principal, find_visible
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.entries.models import Attachment, Entry
from app.events import FileChanged, publish
from app.files import filing
from app.files.models import File, FileVersion
from app.files.schemas import FileDetail, FileQuery, FileUpdate, FileVersionView, FileView
from app.projects.aliases import current_slug
from app.runs.acting import as_owner

_ENTRIES_LISTED = 5
_RESTORED = ("name", "content_type", "size", "sha256", "searchable", "note", "text", "other_spellings", "readers")


def get_file(session: Session, by: Principal, file_id: str, *, hold: bool = False) -> File:
    """An archived file is hidden from agents' keys."""
    file = find_visible(session, by, File, file_id, hold=hold)
    if file is None or (file.archived_at and isinstance(by, AgentPrincipal) and by.role != "owner"):
        raise NotFound(f"There is no file with the id {file_id[:200]!r}.")
    return file


def get_version(session: Session, file: File, number: int | None = None) -> FileVersion:
    version = session.get(FileVersion, (file.id, file.version if number is None else number))
    if version is None:
        raise NotFound(f"This file has no version {number}. Its versions are 1 to {file.version}.")
    return version


def detail(session: Session, file: File) -> FileDetail:
    newest = get_version(session, file)
    return FileDetail(**dict(FileView.model_validate(file)), searchable=newest.searchable, note=newest.note)


def list_files(session: Session, query: FileQuery) -> Page[FileView]:
    statement = select(File).where(File.archived_at.is_not(None) if query.archived else File.archived_at.is_(None))
    if query.project:
        statement = statement.filter_by(project=current_slug(session, "project", query.project))
    if query.ref:
        statement = statement.filter_by(ref=query.ref)
    return paged(session, statement, query, (File.updated_at, File.id), FileView.model_validate)


def list_versions(session: Session, file: File, query: PageQuery) -> Page[FileVersionView]:
    statement = select(FileVersion).filter_by(file_id=file.id)
    return paged(session, statement, query, (FileVersion.version,), FileVersionView.model_validate)


def entries_with(session: Session, file: File) -> list[Entry]:
    """Those that it is attached to, the newest first."""
    attached = select(Entry).join(Attachment, Attachment.entry_id == Entry.id).where(Attachment.subject_id == file.id)
    return list(session.scalars(attached.order_by(Entry.id.desc()).limit(_ENTRIES_LISTED)))


def update_file(session: Session, owner: Owner, file_id: str, change: FileUpdate) -> File:
    file = get_file(session, owner, file_id, hold=True)
    check_version(change.expected_version, file.version, f"the file {file.ref!r}")
    if change.archived is not None and change.archived != bool(file.archived_at):
        file.archived_at = session.now if change.archived else None
        filing.reindex(session, file)
        said = f"{'Archived' if change.archived else 'Restored'} the file {file.name}"
        publish(session, FileChanged(owner, said, file.id, project=file.project))
    if change.restore_version is not None:
        if file.archived_at:
            raise Conflict("The file is archived. Restore it before going back to a version.")
        earlier = get_version(session, file, change.restore_version)
        if (earlier.sha256, earlier.name, earlier.content_type) != (file.sha256, file.name, file.content_type):
            filing.add_version(session, as_owner(owner), file, copy_of(earlier), session.now, copied=earlier)
    return file


def copy_of(version: FileVersion) -> FileVersion:
    return FileVersion(**{name: getattr(version, name) for name in _RESTORED})
