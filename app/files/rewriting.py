"""Making new bytes out of a version's own. That happens under the file's lock, so that no other write comes between."""

from collections.abc import Iterator
from contextlib import contextmanager

from app.core.storage.session import Session
from app.files import blobs
from app.files.models import FileVersion
from app.files.store import open_store


def bytes_of(session: Session, version: FileVersion) -> bytes:
    return b"".join(open_store(session.settings).read(blobs.key_of(session, version)))


@contextmanager
def stored_within(session: Session, data: bytes) -> Iterator[blobs.Kept]:
    """`blobs.kept` inside a transaction. The bytes are written last, so that a refusal leaves none behind."""
    store = open_store(session.settings)
    with store.spool() as spool:
        spool.write(data)
        claim, key = blobs.claim_for(session, spool)
        session.flush()
        yield claim
        store.put(key, spool)
