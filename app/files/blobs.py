"""Which bytes the store holds, and when they may go.

A row is written before its bytes and a job erases them after it, so a crash leaves nothing that the sweep cannot find.
A key is the content's hash and a suffix that is never used again: a late erasure cannot hit the same bytes stored anew.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, select, update

from app.core.background.jobs import NotYet, enqueue
from app.core.errors import Unavailable
from app.core.ids import new_id
from app.core.runtime import Runtime
from app.core.storage.models import Job
from app.core.storage.session import Session
from app.files.models import Blob, BlobClaim, FileVersion
from app.files.store import Spool, store_of

ERASE_JOB = "erase_blob"
_ERASED = "erased"
# Long enough to send the largest spool to S3.
_CLAIM = timedelta(hours=12)
_PAUSE = timedelta(minutes=30)


@dataclass(frozen=True)
class Kept:
    """Bytes that are safely in the store, and the claim that keeps them there until a version has them."""

    sha256: str
    size: int
    claim_id: str


@contextmanager
def kept(runtime: Runtime, spool: Spool) -> Iterator[Kept]:
    """Not inside a transaction. If the block fails, the claim is given up."""
    claim, key = runtime.write(claim_for, spool)
    try:
        # Also when the row was there: its writer may not be done, and this mends bytes that were lost.
        store_of(runtime).put(key, spool)
        yield claim
    except BaseException:
        runtime.write_later(lambda session: give_up(session, claim))
        raise


def claim_for(session: Session, spool: Spool) -> tuple[Kept, str]:
    """With the key to store the bytes under."""
    claim = Kept(spool.sha256, spool.size, new_id("clm"))
    session.lock(f"blob:{claim.sha256}")
    key = session.scalar(select(Blob.key).filter_by(sha256=claim.sha256))
    if key is None:
        key = f"{claim.sha256[:2]}/{claim.sha256}.{secrets.token_hex(4)}"
        session.add(Blob(sha256=claim.sha256, key=key))
    session.add(BlobClaim(id=claim.claim_id, sha256=claim.sha256, expires_at=session.now + _CLAIM))
    return claim, key


def extend(session: Session, claim_id: str, until: datetime) -> None:
    session.execute(update(BlobClaim).filter_by(id=claim_id).values(expires_at=until))


def take_over(session: Session, claim: Kept) -> None:
    """End a claim, in the transaction that gives its bytes to a version."""
    session.lock(f"blob:{claim.sha256}")
    if not session.connection().execute(delete(BlobClaim).filter_by(id=claim.claim_id)).rowcount:
        raise Unavailable("The bytes waited too long and were cleared away. Send the file again.")


def key_of(session: Session, version: FileVersion) -> str:
    return session.get_one(Blob, version.sha256).key


def unwanted() -> ColumnElement[bool]:
    return ~exists().where(FileVersion.sha256 == Blob.sha256) & ~exists().where(BlobClaim.sha256 == Blob.sha256)


def collect(session: Session, hashes: Iterable[str]) -> list[str]:
    """Forget those of these blobs that nothing wants, and queue their keys to be erased."""
    keys: list[str] = []
    for sha256 in sorted(hashes):
        session.lock(f"blob:{sha256}")
        keys += session.connection().scalars(delete(Blob).where(Blob.sha256 == sha256, unwanted()).returning(Blob.key))
    for key in keys:
        enqueue(session, ERASE_JOB, key)
    return keys


def erase(runtime: Runtime, key: str) -> None:
    if key == _ERASED:
        return
    with runtime.database.read() as session:
        if session.scalar(select(BlobClaim.id).where(BlobClaim.sha256.is_(None), BlobClaim.expires_at > session.now)):
            raise NotYet
    store_of(runtime).erase(key)
    # The key holds the content's hash. The job's row is left for its worker, which may have it in hand.
    with runtime.database.write() as session:
        session.execute(update(Job).filter_by(kind=ERASE_JOB, subject_id=key).values(subject_id=_ERASED))
        session.has_erased = True


def erase_now(runtime: Runtime, keys: list[str]) -> None:
    """Ahead of their jobs, which do whatever fails here."""
    with suppress(NotYet, Unavailable):
        for key in keys:
            erase(runtime, key)


@contextmanager
def erasing_paused(runtime: Runtime) -> Iterator[Callable[[], None]]:
    """Every blob of a snapshot taken in the block stays readable. Call the result often: it shows a sign of life.

    The block also runs while the database cannot be written, when a backup is needed most and nothing can be purged.
    """
    claim_id, tried_at, claimed = new_id("clm"), runtime.clock(), False

    def claim() -> None:
        nonlocal tried_at, claimed
        tried_at = runtime.clock()
        with suppress(Unavailable):
            with runtime.database.write() as session:
                session.merge(BlobClaim(id=claim_id, sha256=None, expires_at=session.now + _PAUSE))
            claimed = True

    def renew() -> None:
        if runtime.clock() - tried_at > _PAUSE / 3:
            claim()

    claim()
    try:
        yield renew
    finally:
        if claimed:
            with suppress(Unavailable), runtime.database.write() as session:
                session.execute(delete(BlobClaim).filter_by(id=claim_id))


def give_up(session: Session, claim: Kept) -> None:
    session.execute(delete(BlobClaim).filter_by(id=claim.claim_id))
    collect(session, [claim.sha256])
