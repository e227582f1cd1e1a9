"""Working out the stored terms again in the background, after a release has changed how text becomes terms.

A migration queues the job, under a name of its choice. Rows are changed in place, so they keep their vectors, and
searches use the terms in memory until the last row is done.
"""

from sqlalchemy import exists, select, update

from app.core.background.jobs import NotYet, enqueue, job
from app.core.runtime import Runtime
from app.core.storage.models import Job
from app.core.storage.session import Session
from app.core.storage.state import get_state, set_state
from app.index.models import IndexedDocument
from app.index.store import derived_again, read_again

_REINDEX = "reindex"
_BATCH = 100


@job(_REINDEX, indexing=True)
def reindex_documents(runtime: Runtime, name: str) -> None:
    progress = f"reindexed_through:{name}"
    with runtime.database.read() as session:
        later = select(IndexedDocument.key).where(IndexedDocument.key > (get_state(session, progress) or 0))
        keys = session.scalars(later.order_by(IndexedDocument.key).limit(_BATCH)).all()
    for key in keys:
        if runtime.stopping.is_set():
            raise NotYet
        with runtime.traffic.giving_way():
            _reindex(runtime, key)
    with runtime.database.write() as session:
        if keys:
            set_state(session, progress, keys[-1])
        if len(keys) == _BATCH:
            enqueue(session, _REINDEX, name)
        else:
            read_again(session)


def is_reindexing(session: Session) -> bool:
    return bool(session.scalar(select(exists().where(Job.kind == _REINDEX))))


def _reindex(runtime: Runtime, key: int) -> None:
    """A document that is replaced meanwhile has another key, so this never undoes a newer write."""
    with runtime.database.read() as session:
        row = session.get(IndexedDocument, key)
    if row and (changes := derived_again(row)):
        with runtime.database.write() as session:
            session.connection().execute(update(IndexedDocument).filter_by(key=key).values(changes))
