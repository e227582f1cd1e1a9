"""Vectors in pgvector: an HNSW scan, or an exact one where the filters leave few passages."""

import math

import numpy as np
from pgvector import HalfVector
from sqlalchemy import Float, Integer, column, insert, text

from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.index.arrays import Array
from app.index.meaning.vectors import Probe
from app.index.models import PassageVector

_MAX_INDEXED_DIMENSIONS = 4000
# An HNSW scan spends about this many times as long on a row as an exact scan does.
_HNSW_ROW_COST = 8
_ALWAYS_EXACT = 1000

# Without an iterative scan, HNSW stops at `ef_search` rows however many of them the filter drops.
_TUNE = Prepared(
    text(
        "SELECT set_config('hnsw.iterative_scan', 'relaxed_order', true), set_config('hnsw.ef_search', '100', true)"
    ).columns()
)
_FOUND = (column("document_key", Integer), column("passage", Integer), column("distance", Float))


def create_index(session: Session, space: int, dimensions: int) -> None:
    if dimensions <= _MAX_INDEXED_DIMENSIONS:
        session.execute(
            text(
                f"CREATE INDEX search_vectors_hnsw_{space:d} ON search_vectors "
                f"USING hnsw ((vector::halfvec({dimensions:d})) halfvec_ip_ops) WHERE space = {space:d}"
            )
        )


def drop_index(session: Session, space: int) -> None:
    session.execute(text(f"DROP INDEX IF EXISTS search_vectors_hnsw_{space:d}"))


class PostgresVectors:
    def __init__(self, space: int, dimensions: int) -> None:
        self._space = space
        query = f"CAST(:vector AS halfvec({dimensions:d}))"

        def rows(vector: str) -> str:
            columns = f"document_key, passage, {vector} <#> {query} AS distance"
            return f"SELECT {columns} FROM search_vectors WHERE space = {space:d}"

        # Only the cast column matches the index, so the bare one is scanned exactly.
        exact = f"{rows('vector')} AND document_key = ANY(CAST(:passing AS bigint[]))"
        # The filters come as one bit for each key. CASE, because `get_bit` fails on a newer document's.
        indexed = (
            f"{rows(f'vector::halfvec({dimensions:d})')} AND CASE WHEN document_key BETWEEN :first AND :last "
            "THEN get_bit(:passing, document_key - :first) > 0 ELSE false END"
        )
        chosen = f"{rows('vector')} AND document_key = ANY(CAST(:chosen AS bigint[]))"
        self._exact, self._indexed = (
            Prepared(text(f"({nearest} ORDER BY distance LIMIT :depth) UNION ALL {chosen}").columns(*_FOUND))
            for nearest in (exact, indexed)
        )

    def add(self, session: Session, key: int, vectors: Array) -> None:
        rows = [{"passage": number, "vector": vector} for number, vector in enumerate(vectors)]
        session.connection().execute(insert(PassageVector).values(document_key=key, space=self._space), rows)

    def search(self, session: Session, probe: Probe) -> tuple[Array, Array, Array]:
        values = {"vector": HalfVector(probe.vector).to_text(), "depth": probe.depth, "chosen": _listed(probe.chosen)}
        # HNSW visits `depth / share` rows to find `depth` that pass. This is where the two scans cost the same.
        if probe.passing_passages <= max(_ALWAYS_EXACT, math.sqrt(_HNSW_ROW_COST * probe.depth * probe.all_passages)):
            rows = self._exact.rows(session, **values, passing=_listed(probe.passing))
        else:
            first, last = int(probe.passing.min()), int(probe.passing.max())
            bits = np.zeros(last - first + 1, bool)
            bits[probe.passing - first] = True
            values |= {"first": first, "last": last, "passing": np.packbits(bits, bitorder="little").tobytes()}
            _TUNE.rows(session)
            rows = self._indexed.rows(session, **values)
        keys, passages, distances = np.array(rows, np.float64).reshape(-1, 3).T
        return keys.astype(np.int64), passages.astype(np.intp), -distances


def _listed(keys: Array) -> str:
    return f"{{{','.join(map(str, keys.tolist()))}}}"
