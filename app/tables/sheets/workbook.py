"""Workbooks: choosing the sheet, and filling its merged cells."""

import json
import math
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from app.core.arguments.jsontext import clean_text
from app.core.arguments.warnings import warn
from app.core.errors import Invalid, TooLarge
from app.tables.checks import MAX_COLUMNS, listed
from app.tables.sheets.lines import Allowance, Filled, Line, pack
from app.tables.sheets.remarks import some_of
from app.tables.sheets.xlsx import Merged
from orbit_formats.limited import OverLimit, Unreadable, read_limited

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SECONDS, _MEMORY_BYTES = 120, 1536 * 1024**2
_MOST_LINES_OF_NOTES = 5


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_workbook(data: bytes, sheet: str | None) -> tuple[list[Line], dict[int, int] | None]:
    """The lines, and `Remarks.as_text` where the kind of file tells that."""
    answer = _read_in_a_process(data, sheet)
    if sheet and not answer["sheets"]:
        raise Invalid(f"sheet: there is no sheet {sheet!r}. The sheets are: {listed(answer['names'])}.")
    sheets = {name: lines for name, found in answer["sheets"].items() if (lines := _lines(found.pop("rows")))}
    tables = [name for name, lines in sheets.items() if not _is_a_cover(lines)] or list(sheets)
    if len(tables) > 1:
        raise Invalid(f"The workbook has several sheets with data: {listed(tables)}. Choose one with sheet.")
    if not tables:
        return [], None
    if len(sheets) > 1:
        warn(f"Read the sheet {tables[0]!r}, and left out {listed(name for name in sheets if name != tables[0])}.")
    found, remedy = answer["sheets"][tables[0]], "Open the file in a spreadsheet program, save it, and import it again."
    if cells := found["uncalculated"]:
        warn(f"The formula in {some_of(cells)} has no saved value, so the cell is empty. {remedy}")
    if cells := found["zeros"]:
        warn(f"The formula in {some_of(cells)} is saved as 0, and seems never to have been calculated. {remedy}")
    if not answer["has_formats"]:
        warn(
            "In this kind of file Orbit cannot see error cells, formulas with no value, or zeros that a format adds. "
            "If the sheet has any, save it as xlsx and import it again."
        )
    lines = list(_merged_in(sheets[tables[0]], found["merged"])) if found["merged"] else sheets[tables[0]]
    return lines, {int(index): row for index, row in found["as_text"].items()} if answer["has_formats"] else None


def _read_in_a_process(data: bytes, sheet: str | None) -> dict[str, Any]:
    from app.tables.sheets.workbook_process import read_sheets

    try:
        with tempfile.TemporaryFile() as copy:
            copy.write(data)
            answer: dict[str, Any] = read_limited(
                read_sheets, copy, sheet or "", MAX_COLUMNS, seconds=_SECONDS, memory_bytes=_MEMORY_BYTES
            )
    except OverLimit:
        raise TooLarge(
            f"The workbook could not be read within the limits of {_SECONDS} seconds and 1.5 GiB of memory. It may be "
            "damaged. Save the sheet as CSV."
        ) from None
    except Unreadable as problem:
        raise Invalid(f"The file cannot be read: {problem}. Save it again as xlsx or CSV, with no password.") from None
    if "too_large" in answer:
        raise TooLarge(answer["too_large"])
    return answer


def _lines(rows: list[str]) -> list[Line]:
    lines = []
    for number, indexes, values in map(json.loads, rows):
        if cells := {index: value for index, value in zip(indexes, map(_storable, values), strict=True) if value != ""}:
            lines.append(Line(number, pack(cells)))
    return lines


def _storable(value: Any) -> Any:
    if isinstance(value, str):
        return clean_text(value).strip()
    return value if math.isfinite(value) else "#NUM!"


def _merged_in(lines: list[Line], merged: list[Merged]) -> Iterator[Line]:
    """Each range's value in all its cells, as far as their rows and columns hold anything else."""
    used = sorted({index for line in lines for index in line.cells})
    starting: dict[int, list[Merged]] = {}
    for each in merged:
        starting.setdefault(each[0], []).append(each)
    # For each column: the value that it gets, up to which row, and whether that comes from its left.
    reaching: dict[int, tuple[Any, int, bool]] = {}
    allowance = Allowance(MAX_COLUMNS)
    for line in lines:
        cells = line.cells
        for _, left, bottom, right in starting.get(line.number, ()):
            # A title or a note across the table is one cell.
            if left in cells and not (len(cells) == 1 and left == used[0] < right):
                for index in used[bisect_left(used, left) : bisect_right(used, right)]:
                    reaching[index] = (cells[left], bottom, index != left)
        reaching = {index: each for index, each in reaching.items() if each[1] >= line.number}
        filled: Filled = {index: value for index, (value, _, _) in reaching.items()} | cells
        allowance.take(line.number, filled)
        spanned = frozenset(index for index, (_, _, from_left) in reaching.items() if from_left)
        yield Line(line.number, pack(dict(sorted(filled.items()))), spanned=spanned) if reaching else line


def _is_a_cover(lines: list[Line]) -> bool:
    """A few lines of words, one cell to a row. Anything more may be a list that was meant to be imported."""
    if len(lines) > _MOST_LINES_OF_NOTES:
        return False
    values = [value for line in lines[1:] for value in line.cells.values()]
    is_prose = all(isinstance(value, str) and " " in value for value in values)
    return is_prose and sum(len(line.cells) > 1 for line in lines) <= 1
