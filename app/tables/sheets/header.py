"""Finding the header under a title, and naming the columns."""

import re
from collections import Counter

from xlsxwriter.utility import xl_col_to_name

from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.comparing import as_text, fold
from app.tables.sheets.formulas import unguarded
from app.tables.sheets.lines import MOST_TITLE_ROWS, Line

_A_VALUE = re.compile(r"[-+]?\d[\d.,/: -]*|\S+@\S+\.\w+|https?://\S+")
_A_YEAR = re.compile(r"(19|20)\d\d")


def split_at_header(lines: list[Line], header_row: int | None) -> tuple[Line, list[Line]]:
    if not lines:
        raise Invalid("The file is empty. It needs a header row that names the columns.")
    if header_row is None:
        index = _header_index(lines)
        _check_guess(lines, index)
    elif (index := next((i for i, line in enumerate(lines) if line.number == header_row), -1)) < 0:
        raise Invalid(f"header_row: row {header_row} of the file is empty.")
    header, body = lines[index], lines[index + 1 :]
    if len(header.cells) > 1 and (repeats := [line.number for line in body if line.cells == header.cells]):
        warn(f"Left out the header where it is repeated, first in row {repeats[0]}.")
        body = [line for line in body if line.cells != header.cells]
    return header, body


def column_names(header: Line, body: list[Line]) -> dict[int, str]:
    """By index. A column with neither a name nor a value is left out."""
    for line in body:
        if max(line.cells) >= header.width:
            raise Invalid(
                f"Row {line.number} has {max(line.cells) + 1} cells, but the header in row {header.number} has "
                f"{header.width}. Put quotation marks around a cell that holds the separator, or name the separator "
                "or the header_row."
            )
    names: dict[int, str] = {}
    seen: dict[str, str] = {}
    for index in sorted(set(header.cells).union(*(line.cells for line in body))):
        letter = xl_col_to_name(index)
        if index not in header.cells:
            warn(f"Column {letter} has values but no name, and is called 'column {letter}'.")
        name = names[index] = unguarded(as_text(header.cells.get(index, f"column {letter}")))
        if seen.setdefault(name, letter) != letter:
            raise Invalid(
                f"Columns {seen[name]} and {letter} are both called {name[:200]!r} in row {header.number}. Rename one."
            )
    return names


def _header_index(lines: list[Line]) -> int:
    top = lines[:MOST_TITLE_ROWS]
    # The usual last column, so that one overlong row does not make a title of the header.
    ends = Counter(max(line.cells) for line in lines if len(line.cells) > 1)
    if not ends:
        return 0
    last = max(ends, key=lambda end: (ends[end], end))
    used = {index for line in lines for index in line.cells if index <= last}
    index = next((i for i, line in enumerate(top) if not _is_title(line, lines[i + 1 : i + 3], used)), 0)
    # More title than table is a single column in which a few values hold the separator.
    return 0 if index > ends.total() and len(lines[-1].cells) == 1 else index


def _is_title(line: Line, below: list[Line], used: set[int]) -> bool:
    """Whether a row is a title, a comment or a line such as "Exported:, 3 March", given the columns in use."""
    if len(below) > 1 and _groups_columns(line, below[0], below[1], used):
        return True
    if not below or max(line.cells) >= max(used):
        return False
    first = as_text(next(iter(line.cells.values())))
    if len(line.cells) == 1 or first.startswith("# ") or first.endswith(":"):
        return True
    if any(_is_value(value) for value in line.cells.values()) or 2 * len(line.cells) < len(used):
        return True
    set_apart = below[0].number > line.number + 1 and len(below) > 1 and below[1].number == below[0].number + 1
    return set_apart and not any(_is_value(value) for value in below[0].cells.values())


def _groups_columns(line: Line, names: Line, first: Line, used: set[int]) -> bool:
    """The upper of two header rows: it has gaps where the next names every column, and values follow that."""
    has_values = [any(map(_is_value, each.cells.values())) for each in (names, first)]
    return min(used) in line.cells and line.cells.keys() < names.cells.keys() == used and has_values == [False, True]


def _is_value(value: object) -> bool:
    return bool(_A_VALUE.fullmatch(text := fold(value)[:MAX_NAME_CHARS])) and not _A_YEAR.fullmatch(text)


def _check_guess(lines: list[Line], index: int) -> None:
    header = lines[index]
    values = [as_text(value) for value in header.cells.values() if _is_value(value)]
    if values:
        raise Invalid(
            f"Row {header.number} would be the header, but {values[0][:60]!r} looks like a value. Add a row that names "
            f"the columns, or say which row does, as in header_row={header.number}."
        )
    if index:
        title = as_text(next(iter(lines[0].cells.values())))
        warn(f"Took row {header.number} for the header and left out what is above it ({title[:60]!r}).")
