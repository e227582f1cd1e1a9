"""This process's copy of the keyword index. It catches up with the database before each search."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select

from app.core.runtime import Runtime
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.index.keywords.changes import LastKeys, Moment, Snapshot, present
from app.index.keywords.corpus import Corpus
from app.index.models import IndexedDocument, Removal

# Set in `session.info` by a transaction that changed the index, and may yet be rolled back.
UNCOMMITTED = "search.uncommitted"

_UNUSED = ("stamp", "title", "ref", "version", "text")
_ROWS = select(*(column for column in IndexedDocument.__table__.c if column.name not in _UNUSED))
_CHANGES: dict[type[Moment], tuple[Prepared, Prepared]] = {
    kind: (Prepared(select(Removal.id).where(kind.NEW_REMOVALS)), Prepared(_ROWS.where(kind.NEW_DOCUMENTS)))
    for kind in (LastKeys, Snapshot)
}
_ROWS_AT_ONCE = 500


class Mirror:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._corpus = Corpus()
        self._seen: Moment | None = None
        self._guard = threading.Lock()

    @property
    def has_loaded(self) -> bool:
        return self._seen is not None

    @contextmanager
    def current(self, session: Session) -> Iterator[Corpus]:
        """Everything committed so far, held still for the length of the block."""
        with self._guard:
            if session.info.get(UNCOMMITTED) or session.sees_uncommitted:
                with self._runtime.database.read() as committed:
                    self._catch_up(committed)
            else:
                self._catch_up(session)
            yield self._corpus

    def _catch_up(self, session: Session) -> None:
        now = present(session)
        if not self._seen:
            self._read_all(session, now)
            return
        if (latest := now.or_later(self._seen)) == self._seen:
            return
        (removals, documents), window = _CHANGES[type(now)], now.since(self._seen)
        removed = removals.scalars(session, **window)
        if None in removed:
            self._read_all(session, now)
            return
        for id in removed:
            self._corpus.catalog.forget(id)
        added = documents.rows(session, **window)
        for first in range(0, len(added), _ROWS_AT_ONCE):
            self._corpus.add(added[first : first + _ROWS_AT_ONCE])
        self._seen = latest
        if added and self._corpus.is_mostly_waste():
            self._read_all(session, now)

    def _read_all(self, session: Session, now: Moment) -> None:
        self._corpus, self._seen = Corpus(), None
        with session.connection().execute(_ROWS.execution_options(stream_results=True)) as rows:
            for batch in rows.partitions(_ROWS_AT_ONCE):
                self._corpus.add(batch)
        self._seen = now
