from datetime import timedelta

from sqlalchemy import delete, select

from app.core.background.jobs import job
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.events import FileRead, publish
from app.files import blobs, filing
from app.files.extracting import extract
from app.files.models import Blob, BlobClaim, File, FileVersion, Upload
from app.files.store import store_of
from app.index import service as index

# A PUT that began in time may still be running, and a repeated commit still gets its answer.
_UPLOADS_REMEMBERED = timedelta(hours=24)
_BLOBS_AT_ONCE = 200

erase_blob = job(blobs.ERASE_JOB)(blobs.erase)


@job(filing.EXTRACT_JOB, indexing=True)
def extract_text(runtime: Runtime, file_id: str) -> None:
    waiting = select(FileVersion).filter_by(file_id=file_id, searchable=None).order_by(FileVersion.version.desc())
    with runtime.database.read(snapshot=True) as session:
        versions = [(version, blobs.key_of(session, version)) for version in session.scalars(waiting).all()]
    for seen, key in versions:
        text, note = extract(store_of(runtime), key, seen)
        known = filing.KnownText(seen.name, index.analyse(seen.name, text))
        with runtime.database.write() as session:
            if (file := session.get(File, file_id, with_for_update=True)) is None:
                return
            version = session.get_one(FileVersion, (file_id, seen.version))
            # With another type it may have text after all, which the job queued by that change finds.
            if version.content_type != seen.content_type:
                continue
            version.text, version.note, version.searchable = text, note, bool(text)
            if version.version == file.version and text:
                filing.reindex(session, file, known)
            said = f"Read the text of {seen.name}" if text else f"Found no text in {seen.name}"
            publish(session, FileRead(ORBIT, said, file.id, project=file.project))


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
