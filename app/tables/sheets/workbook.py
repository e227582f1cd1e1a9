"""xlsx, and the other workbooks that calamine reads: xls and ods."""

import tempfile

from app.core.arguments.warnings import warn
from app.core.errors import Invalid, TooLarge
from app.tables.checks import listed
from app.tables.sheets.lines import MOST_LINES, Line, filled_lines
from orbit_formats.limited import OverLimit, Unreadable, read_limited

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SECONDS, _MEMORY_BYTES = 30, 1536 * 1024**2
_MOST_LINES_OF_NOTES = 5
_MOST_CHARS = 64 * 1024**2


def is_workbook(data: bytes) -> bool:
    return data.startswith(_SIGNATURES)


def read_workbook(data: bytes, sheet: str | None) -> list[Line]:
    from app.tables.sheets.workbook_process import read_sheets

    arguments = (sheet or "", MOST_LINES + 1, _MOST_CHARS)
    try:
        with tempfile.TemporaryFile() as copy:
            copy.write(data)
            answer = read_limited(read_sheets, copy, *arguments, seconds=_SECONDS, memory_bytes=_MEMORY_BYTES)
    except OverLimit:
        raise TooLarge(
            f"The workbook could not be read within the limits of {_SECONDS} seconds, 1.5 GiB of memory and 64 MiB of "
            "text. It may be damaged or have a stray cell far from the rest. Save the sheet as CSV."
        ) from None
    except Unreadable as problem:
        raise Invalid(f"The file cannot be read: {problem}. Save it again as xlsx or CSV, with no password.") from None
    if sheet and not answer["sheets"]:
        raise Invalid(f"sheet: there is no sheet {sheet!r}. The sheets are: {listed(answer['names'])}.")
    sheets = {name: lines for name, rows in answer["sheets"].items() if (lines := filled_lines(rows))}
    tables = [name for name, lines in sheets.items() if not _is_a_cover(lines)] or list(sheets)
    if len(tables) > 1:
        raise Invalid(f"The workbook has several sheets with data: {listed(tables)}. Choose one with sheet.")
    if len(sheets) > 1:
        warn(f"Read the sheet {tables[0]!r}, and left out {listed(name for name in sheets if name != tables[0])}.")
    return sheets[tables[0]] if tables else []


def _is_a_cover(lines: list[Line]) -> bool:
    """A few lines of words, one cell to a row. Anything more may be a list that was meant to be imported."""
    values = [value for line in lines[1:] for value in line.cells.values()]
    is_prose = all(isinstance(value, str) and " " in value for value in values)
    return is_prose and len(lines) <= _MOST_LINES_OF_NOTES and sum(len(line.cells) > 1 for line in lines) <= 1
