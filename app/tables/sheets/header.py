"""Finding the header under a title, and naming the columns."""

import re
from collections import Counter
from itertools import pairwise

from app.core.arguments.slugs import MAX_NAME_CHARS
from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.comparing import as_text, fold, is_placeholder
from app.tables.sheets.addresses import column_name
from app.tables.sheets.formulas import unguarded
from app.tables.sheets.lines import MOST_TITLE_ROWS, Filled, Line, pack

_A_VALUE = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,/: -]*[$€£¥%)]?|\d{4}-\d\d-\d\dt[\d:.]+|\S+@\S+\.\w+|https?://\S+")
_A_YEAR = re.compile(r"(19|20)\d\d")
_MOST_HEADER_ROWS = 3


def split_at_header(lines: list[Line], header_row: int | None) -> tuple[Line, list[Line]]:
    """A header of several rows comes as one line."""
    if not lines:
        raise Invalid("The file is empty. It needs a header row that names the columns.")
    if header_row is None:
        first, last = _header_rows(lines)
        _check_guess(lines, first, last)
    else:
        first = last = next((i for i, line in enumerate(lines) if line.number == header_row), -1)
        if first < 0:
            raise Invalid(f"header_row: row {header_row} of the file is empty.")
    rows, body = lines[first : last + 1], lines[last + 1 :]
    packed = {line.packed for line in rows if len(line.cells) > 1}
    if repeats := [line.number for line in body if line.packed in packed]:
        warn(f"Left out the header where it is repeated, first in row {repeats[0]}.")
        body = [line for line in body if line.packed not in packed]
    return _joined(rows) if len(rows) > 1 else rows[0], body


def column_names(header: Line, body: list[Line]) -> dict[int, str]:
    """By index. A column with neither a name nor a value is left out."""
    named = header.cells
    used = set(named)
    for line in body:
        if max(cells := line.cells) >= header.width:
            raise Invalid(
                f"Row {line.number} has {max(cells) + 1} cells, but the header in row {header.number} has "
                f"{header.width}. Put quotation marks around a cell that holds the separator, or name the separator "
                "or the header_row."
            )
        used.update(cells)
    names: dict[int, str] = {}
    seen: dict[str, str] = {}
    for index in sorted(used):
        letter = column_name(index)
        if index not in named:
            warn(f"Column {letter} has values but no name, and is called 'column {letter}'.")
        name = unguarded(as_text(named.get(index, f"column {letter}")))
        name = names[index] = f"{name} (column {letter})" if index in header.spanned else name
        if seen.setdefault(name, letter) != letter:
            raise Invalid(
                f"Columns {seen[name]} and {letter} are both called {name[:200]!r} in row {header.number}. Rename one."
            )
    return names


def _header_rows(lines: list[Line]) -> tuple[int, int]:
    """The index of the header's first line, and of its last."""
    # The usual last column, so that one overlong row does not make a title of the header.
    ends, used = Counter[int](), set[int]()
    for cells in (line.cells for line in lines):
        used.update(cells)
        ends[max(cells)] += len(cells) > 1
    if not ends.total():
        return 0, 0
    end = max(ends, key=lambda each: (ends[each], each))
    used = {index for index in used if index <= end}
    for first in range(min(len(lines), MOST_TITLE_ROWS)):
        for last in range(first + 1, first + _MOST_HEADER_ROWS):
            if _is_one_header(lines[first : last + 1], lines[last + 1 : last + 2], used):
                return first, last
        if not _is_title(lines[first], lines[first + 1 : first + 3], used):
            # More title than table is a single column in which a few values hold the separator.
            return (0, 0) if first > ends.total() and len(lines[-1].cells) == 1 else (first, first)
    return 0, 0


def _is_title(line: Line, below: list[Line], used: set[int]) -> bool:
    """Whether a row is a title, a comment or a line such as "Exported:, 3 March", given the columns in use."""
    cells = {index: value for index, value in line.cells.items() if index not in line.spanned}
    is_over_names = len(below) > 1 and min(used) in cells and cells.keys() < below[0].cells.keys() == used
    if is_over_names and not _has_values(below[0]) and _has_values(below[1]):
        return True
    if not below or max(line.cells) >= max(used):
        return False
    if len(cells) == 1 or _is_a_remark(cells):
        return True
    if _has_values(line) or 2 * len(cells) < len(used):
        return True
    set_apart = below[0].number > line.number + 1 and len(below) > 1 and below[1].number == below[0].number + 1
    return set_apart and not _has_values(below[0])


def _is_one_header(rows: list[Line], below: list[Line], used: set[int]) -> bool:
    """Whether the upper rows group the columns that the last one names, as 2030 does over Sales and Costs."""
    if not below or rows[-1].number - rows[0].number != len(rows) - 1 or any(map(_has_values, rows)):
        return False
    *groups, names = (line.cells for line in rows)
    if any(map(_is_a_remark, groups)) or not used <= set(names).union(*groups):
        return False
    is_merged_down = rows[0].spanned and any(groups[-1].get(index) == name for index, name in names.items())
    # A row of data has no word over a number, other than one such as n/a.
    over_values = (fold(names.get(index)) for index, value in below[0].cells.items() if _is_value(value))
    names_values = any(name and not is_placeholder(name) for name in over_values)
    if not (names_values or (is_merged_down and len(rows) == 2 and not rows[-1].spanned)):
        return False
    needs_groups = not used <= names.keys() or len(set(names.values())) < len(names)
    return all(_groups_columns(cells, names, used, needs_groups) for cells in groups)


def _groups_columns(cells: Filled, names: Filled, used: set[int], is_needed: bool) -> bool:
    pairs = [(left, right) for left, right in pairwise(sorted(used)) if left in cells and {left, right} <= names.keys()]
    if any(cells[left] == cells.get(right) for left, right in pairs):
        return True
    # With no merged cells to show it, a group's name stands over its first column. So does a title, or "Author, Bo".
    is_a_title = max(cells) <= min(used) + (not is_needed) or (len(cells) == 1 and not is_needed)
    return not is_a_title and any(right not in cells for _, right in pairs)


def _joined(rows: list[Line]) -> Line:
    names, parts = rows[-1].cells, dict[int, list[str]]()
    for line in rows:
        cells = line.cells
        # In a file with no merged cells, a group goes on until the next begins.
        for index in sorted(names) if line is not rows[-1] and not any(each.spanned for each in rows) else ():
            if index - 1 in cells and index - 1 in names:
                cells.setdefault(index, cells[index - 1])
        for index, value in cells.items():
            parts.setdefault(index, []).append(unguarded(as_text(value)))
    joined = {index: " ".join(dict.fromkeys(parts[index])) for index in sorted(parts)}
    example = max(joined.values(), key=len)
    warn(
        f"Joined rows {rows[0].number} to {rows[-1].number} into the columns' names, such as {example[:60]!r}. If only "
        "one is the header, name it with header_row."
    )
    return Line(rows[-1].number, pack(joined), max(line.width for line in rows), rows[-1].spanned)


def _is_a_remark(cells: Filled) -> bool:
    first = as_text(next(iter(cells.values())))
    return first.startswith("# ") or first.endswith(":")


def _has_values(line: Line) -> bool:
    return any(map(_is_value, line.cells.values()))


def _is_value(value: object) -> bool:
    return bool(_A_VALUE.fullmatch(text := fold(value)[:MAX_NAME_CHARS])) and not _A_YEAR.fullmatch(text)


def _check_guess(lines: list[Line], first: int, last: int) -> None:
    header = lines[last]
    values = [as_text(value) for value in header.cells.values() if _is_value(value)]
    if values:
        raise Invalid(
            f"Row {header.number} would be the header, but {values[0][:60]!r} looks like a value. Add a row that names "
            f"the columns, or say which row does, as in header_row={header.number}."
        )
    if first:
        title = as_text(next(iter(lines[0].cells.values())))
        warn(f"Took row {lines[first].number} for the header and left out what is above it ({title[:60]!r}).")
