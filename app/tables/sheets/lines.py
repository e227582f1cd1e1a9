"""A file's rows before they are understood."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from app.core.arguments.jsontext import clean_text
from app.core.errors import TooLarge
from app.tables.checks import MAX_COLUMNS, MAX_ROWS

# How far down the header may be, not counting empty rows.
MOST_TITLE_ROWS = 30
MOST_LINES = MAX_ROWS + MOST_TITLE_ROWS + 1


class Line(NamedTuple):
    # As a spreadsheet program numbers it.
    number: int
    # The cells that hold something, by their column's index.
    cells: dict[int, Any]
    width: int


def too_many_rows() -> TooLarge:
    return TooLarge(
        f"The file has more than {MAX_ROWS:,} rows, the limit for one write. Split it, and import each part with "
        "mode=append."
    )


def filled_lines(rows: Iterable[tuple[int, Sequence[Any]]]) -> list[Line]:
    lines = []
    for number, row in rows:
        values = (clean_text(value).strip() if isinstance(value, str) else value for value in row)
        if cells := {index: value for index, value in enumerate(values) if value != ""}:
            lines.append(Line(number, cells, len(row)))
        if len(cells) > MAX_COLUMNS:
            raise TooLarge(f"Row {number} has {len(cells):,} cells, and the limit is {MAX_COLUMNS} columns.")
        if len(lines) > MOST_LINES:
            raise too_many_rows()
    return lines
