"""Small helpers for numpy."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


class Growing:
    """An array to append to. A view taken earlier stays valid, and does not see what is appended."""

    def __init__(self, dtype: DTypeLike, *row_shape: int) -> None:
        self._room: Array = np.zeros((0, *row_shape), dtype)
        self.view: Array = self._room

    def __len__(self) -> int:
        return len(self.view)

    def extend(self, rows: Any) -> None:
        used, needed = len(self.view), len(self.view) + len(rows)
        if needed > len(self._room):
            self._room = np.empty((needed + needed // 2, *self._room.shape[1:]), self._room.dtype)
            self._room[:used] = self.view
        self._room[used:needed] = rows
        self.view = self._room[:needed]


def best(scores: Array, count: int) -> Array:
    """The places of the highest scores, in no order."""
    return np.argpartition(scores, -count)[-count:] if len(scores) > count else np.arange(len(scores))


def run_starts(*columns: Array) -> Array:
    """Where each run of equal rows begins."""
    starts = np.zeros(len(columns[0]), bool)
    starts[:1] = True
    for column in columns:
        starts[1:] |= column[1:] != column[:-1]
    return starts.nonzero()[0]


def united(*places: Array) -> Array:
    """Each number once, ascending. Several times quicker than `np.union1d`, which hashes them."""
    numbers = np.sort(np.concatenate(places))
    return numbers.take(run_starts(numbers))


def ranges(starts: Array, lengths: Array) -> Array:
    """Every number of each range, one range after another."""
    numbers: Array = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return numbers
