"""The limits of a table, and the names and keys of the rows in a write."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.arguments.warnings import did_you_mean
from app.core.errors import Invalid, TooLarge
from app.tables.comparing import as_text, fold, identity
from app.tables.models import Cells

MAX_ROWS = 10_000
MAX_COLUMNS = 200
MAX_CELL_BYTES = 64 * 1024

_MOST_BYTES_PER_CHARACTER = 4


def row_label(index: int) -> str:
    return f"Row {index + 1} (rows[{index}])"


def listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name) for name in names) or "none"


def shortened(value: Any) -> str:
    """A cell, for a message."""
    text = as_text(value)
    text = text if len(text) <= 60 else f"{text[:60]}…"
    return repr(text) if isinstance(value, str) else text


def check_columns(names: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise TooLarge(f"The table would have {len(names):,} columns, and the limit is {MAX_COLUMNS}.")
    for name in names:
        if len(name) > MAX_NAME_CHARS:
            raise TooLarge(f"The column name {name[:40]!r}… is over the limit of {MAX_NAME_CHARS} characters.")
        if not name.strip():
            raise Invalid("A column in rows has an empty name. Give every column a name.")


def check_cells(cells: Cells, label: str) -> None:
    if not cells:
        raise Invalid(f"{label} has no cells. Give it at least one, or leave it out.")
    for column, value in cells.items():
        text = as_text(value)
        if len(text) * _MOST_BYTES_PER_CHARACTER > MAX_CELL_BYTES and (size := len(text.encode())) > MAX_CELL_BYTES:
            raise TooLarge(
                f"{label}: the cell in {column!r} is {size:,} bytes, and the limit is 64 KiB ({MAX_CELL_BYTES:,} "
                "bytes). File long text as an entry or a file."
            )


def key_of(cells: Cells, key: str, label: str, twins: Container[str] | None = None) -> str:
    value: Any = cells.get(key)
    if isinstance(value, dict | list):
        raise Invalid(f"{label} has a list or an object in the key column {key!r}. A key is text or a number.")
    if not (matched_by := identity(value, twins)):
        hint = "" if key in cells else f" It has: {listed(list(cells)[:20])}."
        raise Invalid(f"{label} has no value in the key column {key!r}, which every row needs.{hint}")
    if len(as_text(value).strip()) > MAX_NAME_CHARS:
        raise TooLarge(f"{label}: the key in {key!r} is over the limit of {MAX_NAME_CHARS} characters.")
    return matched_by


def matching_column(name: str, columns: Sequence[str]) -> str | None:
    """The column of this name, or else the one that differs only in letter case or spacing."""
    if name in columns:
        return name
    words = fold(name).split()
    alike = [column for column in columns if fold(column).split() == words]
    if len(alike) > 1:
        raise Invalid(f"{name[:200]!r} could be any of the columns {listed(alike)}. Spell it as one of them.")
    return alike[0] if alike else None


def known_column(name: str, columns: Sequence[str], argument: str) -> str:
    if (column := matching_column(name, columns)) is None:
        hint = did_you_mean(name, columns)
        raise Invalid(f"{argument}: there is no column {name[:200]!r}.{hint} The columns are: {listed(columns)}.")
    return column
