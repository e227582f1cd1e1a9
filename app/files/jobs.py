from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update

from app.core.background.jobs import NotYet, enqueue, job
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.models import Job
from app.core.storage.session import Session
from app.events import FileRead, publish
from app.files import blobs, filing
from app.files.extracting import READERS, extract, is_document
from app.files.models import Blob, BlobClaim, File, FileVersion, Upload
from app.files.store import store_of
from orbit_formats.documents.result import Reading

# A PUT that began in time may still be running, and a repeated commit still gets its answer.
_UPLOADS_REMEMBERED = timedelta(hours=24)
_BLOBS_AT_ONCE = 200
_QUEUED_AT_ONCE = 500
_OUTDATED = FileVersion.searchable.is_not(None) & (FileVersion.readers.is_(None) | (FileVersion.readers < READERS))

erase_blob = job(blobs.ERASE_JOB)(blobs.erase)


@job(filing.EXTRACT_JOB, indexing=True)
def extract_text(runtime: Runtime, file_id: str) -> None:
    for seen, key in _versions(runtime, file_id, FileVersion.searchable.is_(None)):
        reading = extract(store_of(runtime), key, seen)
        known = filing.analysed(seen.name, reading.text, reading.other_spellings)
        with runtime.database.write() as session:
            if file := _record(session, seen, reading, known):
                said = f"Read the text of {seen.name}" if reading.text else f"Found no text in {seen.name}"
                publish(session, FileRead(ORBIT, said, file.id, project=file.project))


@job(filing.READ_AGAIN_JOB, indexing=True)
def extract_text_again(runtime: Runtime, file_id: str) -> None:
    """A kind of its own, so that a new upload does not wait behind a whole home. The old text stays until then."""
    store = store_of(runtime)
    for seen, key in _versions(runtime, file_id, _OUTDATED):
        if runtime.stopping.is_set():
            raise NotYet
        reading = extract(store, key, seen) if is_document(store, key, seen) else None
        if reading and (reading.text or not seen.searchable):
            runtime.write(_record, seen, reading, filing.analysed(seen.name, reading.text, reading.other_spellings))
        else:
            this = update(FileVersion).filter_by(file_id=file_id, version=seen.version)
            with runtime.database.write() as session:
                session.execute(this.values(readers=READERS))


def _versions(runtime: Runtime, file_id: str, which: ColumnElement[bool]) -> list[tuple[FileVersion, str]]:
    wanted = select(FileVersion).where(FileVersion.file_id == file_id, which).order_by(FileVersion.version.desc())
    with runtime.database.read(snapshot=True) as session:
        return [(version, blobs.key_of(session, version)) for version in session.scalars(wanted).all()]


def _record(session: Session, seen: FileVersion, reading: Reading, known: filing.KnownText) -> File | None:
    if (file := session.get(File, seen.file_id, with_for_update=True)) is None:
        return None
    version = session.get_one(FileVersion, (file.id, seen.version))
    # With another name or type it may have text after all, which the job queued by that change finds.
    if (version.name, version.content_type) != (seen.name, seen.content_type) and version.searchable is None:
        return None
    changed = (version.text, version.other_spellings or "") != (reading.text, reading.other_spellings)
    version.text, version.other_spellings = reading.text, reading.other_spellings or None
    version.note, version.searchable, version.readers = reading.note or None, bool(reading.text), READERS
    if version.version == file.version and changed:
        filing.reindex(session, file, known)
    return file


@sweep(seconds=3600)
def queue_outdated_texts(runtime: Runtime) -> None:
    """Runs at the start too, and so after an upgrade or a restore."""
    queued = select(Job.subject_id).filter_by(kind=filing.READ_AGAIN_JOB)
    outdated = select(FileVersion.file_id).where(_OUTDATED).except_(queued)
    with runtime.database.read() as session:
        file_ids = sorted(session.scalars(outdated), reverse=True)
    for start in range(0, len(file_ids), _QUEUED_AT_ONCE):
        with runtime.database.write() as session:
            for file_id in file_ids[start : start + _QUEUED_AT_ONCE]:
                enqueue(session, filing.READ_AGAIN_JOB, file_id)


@sweep(seconds=300)
def clear_abandoned_uploads(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(Upload).where(Upload.expires_at < session.now - _UPLOADS_REMEMBERED))
        session.execute(delete(BlobClaim).where(BlobClaim.expires_at < session.now))
    with runtime.database.read() as session:
        hashes = session.scalars(select(Blob.sha256).where(blobs.unwanted()).limit(_BLOBS_AT_ONCE)).all()
    if hashes:
        runtime.write(blobs.collect, hashes)
    store_of(runtime).clear_stale_spools()
