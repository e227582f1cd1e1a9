from datetime import timedelta

from sqlalchemy import delete, select

from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.files import blobs
from app.files.models import Blob, BlobClaim, Upload
from app.files.store import store_of

# A PUT that began in time may still be running, and a repeated commit still gets its answer.
_UPLOADS_REMEMBERED = timedelta(hours=24)
_BLOBS_AT_ONCE = 200


@sweep(seconds=300)
def clear_abandoned_uploads(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(Upload).where(Upload.expires_at < session.now - _UPLOADS_REMEMBERED))
        session.execute(delete(BlobClaim).where(BlobClaim.expires_at < session.now))
    with runtime.database.read() as session:
        hashes = session.scalars(select(Blob.sha256).where(blobs.unwanted()).limit(_BLOBS_AT_ONCE)).all()
    if hashes:
        with runtime.database.write() as session:
            blobs.collect(session, hashes)
    store_of(runtime).clear_stale_spools()
