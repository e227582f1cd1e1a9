"""Making bytes that are in the store the newest version of a file."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from sqlalchemy import select, update

from app.citations.citing import carry_over, cite
from app.core.arguments.warnings import warn
from app.core.background.jobs import enqueue
from app.core.errors import Conflict, check_version
from app.core.ids import new_id
from app.core.principal import Principal
from app.core.storage.session import Session
from app.entries.attachments import attach
from app.entries.models import Attachment
from app.events import FileChanged, FileStored, publish
from app.files import blobs, proposals
from app.files.extracting import READERS
from app.files.models import File, FileVersion
from app.files.naming import BINARY, type_by_name
from app.files.schemas import Placement, Stored
from app.index import service as index
from app.index.schemas import Document
from app.runs.acting import Actor
from app.runs.items import record_shipped
from app.runs.schemas import Item
from orbit_formats.documents.reading import form_of

EXTRACT_JOB = "extract_text"
READ_AGAIN_JOB = "extract_text_again"
_REPEATED = ("version", "name", "content_type", "size", "sha256", "author")


@dataclass(frozen=True)
class KnownText:
    """A file's text, analysed under its name before the write lock was taken."""

    name: str
    analysed: index.Analysed


def analysed(name: str, text: str, other_spellings: str | None) -> KnownText:
    return KnownText(name, index.analyse(name, f"{text}\n\n{other_spellings}" if other_spellings else text))


def find_file(session: Session, project: str, ref: str) -> File | None:
    return session.scalar(select(File).filter_by(project=project, ref=ref))


def lock_ref(session: Session, project: str, ref: str) -> None:
    session.lock(f"file:{project}:{ref}")


def hold_for_writing(session: Session, project: str, wanted: Placement) -> File | None:
    lock_ref(session, project, wanted.ref)
    file = session.scalar(select(File).filter_by(project=project, ref=wanted.ref).with_for_update())
    if file and file.archived_at:
        raise Conflict(f"The file {file.ref!r} is archived. The owner can restore it; or use another ref.")
    check_version(wanted.expected_version, file.version if file else 0, f"the file {wanted.ref!r}")
    return file


def name_for(wanted: Placement, file: File | None) -> str:
    return wanted.name or (file.name if file else wanted.ref)


def _type_for(wanted: Placement, name: str, file: File | None) -> str | None:
    """The earlier type stays unless the new name's ending tells of another."""
    if wanted.content_type not in (None, BINARY):
        return wanted.content_type
    if file and PurePosixPath(file.name).suffix.lower() == PurePosixPath(name).suffix.lower():
        return file.content_type
    return type_by_name(name) or (file.content_type if file else None)


def add_file(
    session: Session,
    actor: Actor,
    wanted: Placement,
    content: blobs.Kept,
    *,
    text: KnownText | None = None,
    written_at: datetime | None = None,
) -> Stored:
    file, at = hold_for_writing(session, actor.project, wanted), written_at or session.now
    name = name_for(wanted, file)
    content_type = _type_for(wanted, name, file) or ("text/plain" if text else BINARY)
    duplicate = file is not None and file.sha256 == content.sha256
    same = file and duplicate and (file.name, file.content_type) == (name, content_type)
    if file and not same and not actor.is_owner and proposals.needs_review(session, actor, file):
        aside = {"ref": proposals.ref_for(file, actor), "name": name, "content_type": content_type}
        beside = wanted.model_copy(update=aside | {"expected_version": None})
        # An earlier proposal was archived when it was settled.
        if (settled := find_file(session, actor.project, beside.ref)) and settled.archived_at:
            settled.archived_at = None
            reindex(session, settled)
        return proposals.ask_owner(session, actor, file, add_file(session, actor, beside, content, text=text))
    blobs.take_over(session, content)
    if file and duplicate:
        relabel(session, actor.by, file, name, content_type)
    else:
        file = file or File(
            id=new_id("fil"),
            project=actor.project,
            ref=wanted.ref,
            version=0,
            link_secret=secrets.token_hex(32),
            created_at=at,
        )
        version = FileVersion(name=name, content_type=content_type, size=content.size, sha256=content.sha256)
        version.searchable, version.text = (True, text.analysed.source) if text else (None, "")
        # A mail or RTF that was sent as text is searchable as it is, until its readable text replaces that.
        is_source = text and form_of(version.text[:1024].encode(), name, content_type)
        version.readers = None if is_source else READERS
        add_version(session, actor, file, version, at, text, sources=wanted.sources)
    if wanted.sources is not None and same and not actor.is_owner and proposals.needs_review(session, actor, file):
        warn("These bytes are already stored, and another stands behind them, so their sources stay as they are.")
    elif duplicate:
        cite(session, actor, file.id, file.version, wanted.sources)
    item = Item(
        kind="file",
        id=file.id,
        version=file.version,
        title=name,
        ref=file.ref,
        project=file.project,
        duplicate=duplicate,
    )
    if wanted.entry_id:
        attach(session, actor, wanted.entry_id, item)
    record_shipped(session, actor, item)
    return stored(file, file, duplicate=duplicate)


def add_version(
    session: Session,
    actor: Actor,
    file: File,
    version: FileVersion,
    at: datetime,
    text: KnownText | None = None,
    *,
    copied: FileVersion | None = None,
    sources: list[str] | None = None,
) -> None:
    """Without `sources`, it keeps those of the version that it was `copied` from, or else of the one before."""
    if copied or file.version:
        from_id, number = (copied.file_id, copied.version) if copied else (file.id, file.version)
        carry_over(session, file.id, number, file.version + 1, from_id=from_id)
    version.file_id, version.version, version.created_at = file.id, file.version + 1, at
    version.author, version.run_key, file.updated_at = version.author or actor.name, actor.run_key, at
    for name in _REPEATED:
        setattr(file, name, getattr(version, name))
    # With no relationship between the two models, the session would not know to insert the file first.
    session.add(file)
    session.flush()
    session.add(version)
    session.flush()
    cite(session, actor, file.id, file.version, sources)
    reindex(session, file, text)
    if version.searchable is None:
        enqueue(session, EXTRACT_JOB, file.id)
    elif version.readers != READERS:
        enqueue(session, READ_AGAIN_JOB, file.id)
    said = f"Stored the file {file.name}"
    publish(
        session,
        FileStored(
            actor.by, said, file.id, actor.agent_id, file.project, actor.run_key, ref=file.ref, version=file.version
        ),
    )


def reindex(session: Session, file: File, text: KnownText | None = None) -> None:
    """Make search agree with the file. One with no text is still found by its name."""
    if file.archived_at:
        index.remove(session, file.id)
        return
    if text is None or text.name != file.name:
        version = session.get_one(FileVersion, (file.id, file.version))
        text = analysed(file.name, version.text, version.other_spellings)
    document = Document(
        file.id, "file", file.name, file.ref, "exploratory", file.project, file.author, file.updated_at, file.version
    )
    index.put(session, document, text.analysed)


def stored(file: File, version: File | FileVersion, *, duplicate: bool = False) -> Stored:
    fields = {name: getattr(version, name) for name in ("version", "name", "size", "sha256")}
    return Stored(id=file.id, ref=file.ref, project=file.project, duplicate=duplicate, **fields)


def relabel(session: Session, by: Principal, file: File, name: str, content_type: str) -> None:
    if (file.name, file.content_type) == (name, content_type):
        return
    version = session.get_one(FileVersion, (file.id, file.version))
    file.name, file.content_type = version.name, version.content_type = name, content_type
    if not version.searchable:
        version.searchable, version.note = None, None
        enqueue(session, EXTRACT_JOB, file.id)
    session.execute(update(Attachment).filter_by(subject_id=file.id).values(title=name))
    reindex(session, file)
    publish(session, FileChanged(by, f"Relabelled the file {name}", file.id, project=file.project))
