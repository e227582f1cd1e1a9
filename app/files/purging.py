"""Erasing a file, and all that would keep its bytes or bring it back."""

from collections.abc import Callable
from functools import partial

from sqlalchemy import delete, exists, select

from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import publish_purge
from app.files import blobs, proposals
from app.files.models import BlobClaim, File, FileVersion, Upload
from app.files.service import get_file
from app.index import service as index


def purge_file(session: Session, owner: Owner, erase: Callable[[list[str]], None], file_id: str) -> None:
    file = get_file(session, owner, file_id, hold=True)
    hashes: set[str] = set()
    for each in (*proposals.made_for(session, file), file):
        hashes.update(session.scalars(select(FileVersion.sha256).filter_by(file_id=each.id)))
        session.execute(delete(File).where(File.id == each.id))
        index.remove(session, each.id)
        publish_purge(session, owner, "file", each.id)
    hashes |= _cancel_uploads(session, file, hashes)
    session.after_commit.append(partial(erase, blobs.collect(session, hashes)))


def _cancel_uploads(session: Session, file: File, hashes: set[str]) -> set[str]:
    """Those to its ref, and those of bytes that no other file has. Returns the hashes of what they had sent."""
    to_its_ref = (Upload.project == file.project) & (Upload.ref == file.ref)
    of_its_bytes = Upload.sha256.in_(hashes) & ~exists().where(FileVersion.sha256 == Upload.sha256).correlate(Upload)
    cancel = delete(Upload).where(Upload.file_id.is_(None), to_its_ref | of_its_bytes)
    cancelled = session.connection().execute(cancel.returning(Upload.claim_id, Upload.sha256)).all()
    session.execute(delete(BlobClaim).where(BlobClaim.id.in_([row.claim_id for row in cancelled if row.claim_id])))
    return {row.sha256 for row in cancelled if row.sha256}
