"""Vectors kept in SQLite and searched in memory, by its one server process.

A scan compares one bit of each dimension, and then measures the best few by eight bits of each.
"""

import threading

import numpy as np
from sqlalchemy import func, insert, select

from app.core.storage.database import Database
from app.core.storage.session import Session
from app.index.arrays import Array, Growing, best
from app.index.meaning.vectors import Probe
from app.index.models import PassageVector

_MEASURED = 1500
_ROWS_AT_ONCE = 2000
_TOLERATED_WASTE = 10_000


class _Rows:
    def __init__(self, centre: Array) -> None:
        self._centre = centre
        self.keys, self.passages = Growing(np.intp), Growing(np.int32)
        self._bytes, self._scales = Growing(np.int8, len(centre)), Growing(np.float32)
        self._signs = [Growing(np.uint64) for _ in range(0, len(centre), 64)]

    def extend(self, keys: Array, passages: Array, vectors: Array) -> None:
        scales = np.abs(vectors).max(axis=1) / 127
        self._bytes.extend(np.rint(vectors / scales[:, None]))
        self._scales.extend(scales)
        for column, signs in zip(self._signs, self._signs_of(vectors).T, strict=True):
            column.extend(signs)
        self.passages.extend(passages)
        # Last, so that a search on another thread sees only whole rows.
        self.keys.extend(keys)

    def likeliest(self, rows: Array, vector: Array, count: int) -> Array:
        if len(rows) <= count:
            return rows
        differing = np.zeros(rows[-1] + 1, np.int16)
        for column, signs in zip(self._signs, self._signs_of(vector[None])[0], strict=True):
            differing += np.bitwise_count(column.view[: len(differing)] ^ signs)
        return rows.take(best(-differing.take(rows), count))

    def cosines(self, rows: Array, vector: Array) -> Array:
        # Not `@`: BLAS would wake its threads, which then spin on the other cores.
        products = np.einsum("ij,j->i", self._bytes.view.take(rows, axis=0), vector)
        cosines: Array = products * self._scales.view.take(rows)
        return cosines

    def _signs_of(self, vectors: Array) -> Array:
        signs = np.zeros((len(vectors), 64 * len(self._signs)), bool)
        signs[:, : vectors.shape[1]] = vectors > self._centre
        return np.packbits(signs, axis=1).view(np.uint64)


class MemoryVectors:
    """The rows of a document that is gone stay in memory for a while. No filter passes its key."""

    def __init__(self, database: Database, session: Session, space: int, centre: Array) -> None:
        self._database, self._space, self._centre = database, space, centre
        self._adding = threading.Lock()
        # The number of rows at which to look whether most of them are waste.
        self._next_look = 0
        self._read(session)

    def add(self, session: Session, key: int, vectors: Array) -> None:
        rows = [{"passage": number, "vector": each.astype("<f2").tobytes()} for number, each in enumerate(vectors)]
        session.connection().execute(insert(PassageVector).values(document_key=key, space=self._space), rows)
        session.after_commit.append(lambda: self._remember(key, vectors))

    def search(self, session: Session, probe: Probe) -> tuple[Array, Array, Array]:
        rows = self._rows
        keys = rows.keys.view
        # 1 for a document that passes, and 2 for a chosen one. Newer keys fall on the last place.
        wanted = np.zeros(probe.passing.max() + 2, np.int8)
        wanted[probe.passing], wanted[probe.chosen] = 1, 2
        wanted = wanted.take(keys, mode="clip")
        likely = rows.likeliest(np.flatnonzero(wanted > 0), probe.vector, max(_MEASURED, 4 * probe.depth))
        measured = np.concatenate([likely, np.flatnonzero(wanted == 2)])
        cosines = rows.cosines(measured, probe.vector)
        kept = np.concatenate([best(cosines[: len(likely)], probe.depth), np.arange(len(likely), len(measured))])
        found = measured.take(kept)
        return keys.take(found), rows.passages.view.take(found), cosines.take(kept)

    def _remember(self, key: int, vectors: Array) -> None:
        with self._adding:
            self._rows.extend(np.full(len(vectors), key), np.arange(len(vectors)), vectors)
            if len(self._rows.keys) >= self._next_look:
                with self._database.read() as session:
                    stored = session.scalar(select(func.count()).where(PassageVector.space == self._space)) or 0
                    self._next_look = len(self._rows.keys) + _TOLERATED_WASTE
                    if len(self._rows.keys) > 2 * stored:
                        self._read(session)

    def _read(self, session: Session) -> None:
        rows = _Rows(self._centre)
        stored = select(PassageVector.document_key, PassageVector.passage, PassageVector.vector)
        for batch in session.connection().execute(stored.filter_by(space=self._space)).partitions(_ROWS_AT_ONCE):
            keys, passages, blobs = zip(*batch, strict=True)
            vectors = np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)
            rows.extend(np.array(keys), np.array(passages), vectors)
        self._rows, self._next_look = rows, len(rows.keys) + _TOLERATED_WASTE
