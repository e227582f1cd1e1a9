"""The vector that each token starts from. The table is most of a small model, and a text needs a few of its rows."""

import mmap
from pathlib import Path

import numpy as np

from app.index.arrays import Array


def whole_numbers(rows: Array, largest: int) -> tuple[Array, Array]:
    """Each row as int8, and what to multiply it by."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / largest
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def write_words(table: Array, file: Path) -> None:
    rows = np.empty(len(table), _row(table.shape[1]))
    rows["numbers"], rows["scale"] = whole_numbers(table, 127)
    rows.tofile(file)


class Words:
    """It stays on disk, and in the system's file cache while there is room."""

    def __init__(self, file: Path, count: int, width: int) -> None:
        with file.open("rb") as opened:
            self._mapped = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
        self._rows = np.frombuffer(self._mapped, _row(width), count)

    def look_up(self, tokens: Array) -> Array:
        rows = self._rows.take(tokens)
        if hasattr(mmap, "MADV_DONTNEED"):
            self._mapped.madvise(mmap.MADV_DONTNEED)
        vectors: Array = rows["numbers"] * rows["scale"][..., None]
        return vectors


def _row(width: int) -> np.dtype[np.void]:
    return np.dtype([("numbers", "i1", width), ("scale", "<f4")])
