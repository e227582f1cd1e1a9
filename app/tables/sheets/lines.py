"""A file's rows before they are understood, and the limits of an import."""

import marshal
from collections.abc import Iterable
from typing import Any, NamedTuple

from app.core.errors import TooLarge

MOST_ROWS = 100_000
MOST_CELLS = 5_000_000
MOST_TEXT_BYTES = 64 * 1024**2
# How far down the header may be, not counting empty rows.
MOST_TITLE_ROWS = 30
# The size of a sheet in Excel. Most of it may be empty.
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384

# In this version, equal values give equal bytes.
_MARSHAL_VERSION = 2

# The cells that hold something, by their column's index.
Filled = dict[int, Any]


class Line(NamedTuple):
    # As a spreadsheet program numbers it.
    number: int
    # As objects, the cells of a large file would take ten times the memory.
    packed: bytes
    # With the empty cells at its end.
    width: int = SHEET_COLUMNS
    # The columns whose value comes from a merged cell to their left.
    spanned: frozenset[int] = frozenset()

    @property
    def cells(self) -> Filled:
        cells: Filled = marshal.loads(self.packed)
        return cells


def pack(values: Any) -> bytes:
    return marshal.dumps(values, _MARSHAL_VERSION)


class Allowance:
    """Counts what has been read of a file, so that one over a limit is refused before the rest is read."""

    def __init__(self, most_columns: int) -> None:
        self._most_columns = most_columns
        self._rows = self._cells = self._bytes = 0

    def take(self, number: int, cells: Filled) -> None:
        self._rows += 1
        self._cells += len(cells)
        self._bytes += text_bytes(value for value in cells.values() if type(value) is str)
        if len(cells) > self._most_columns:
            raise TooLarge(f"Row {number} has {len(cells):,} cells, and the limit is {self._most_columns} columns.")
        if self._rows > MOST_ROWS + MOST_TITLE_ROWS + 1:
            raise too_many_rows()
        if self._cells > MOST_CELLS + MOST_TITLE_ROWS * self._most_columns:
            raise too_many_cells()
        if self._bytes > MOST_TEXT_BYTES:
            raise TooLarge("The file's cells hold more than the limit of 64 MiB of text. Import it in parts.")


def text_bytes(texts: Iterable[str]) -> int:
    return len("".join(texts).encode(errors="replace"))


def too_many_rows() -> TooLarge:
    return TooLarge(f"The file has more than {MOST_ROWS:,} rows, the limit for one import. Import it in parts.")


def too_many_cells() -> TooLarge:
    return TooLarge(f"The file's rows times its columns are over the limit of {MOST_CELLS:,}. Import it in parts.")
