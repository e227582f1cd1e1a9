"""Reads a workbook from standard input and prints its sheets as JSON. It runs as a process of its own.

calamine lays a sheet out as one rectangle of up to 100 million cells, so a tiny file with one far cell asks for
gigabytes, and Rust ends a process whose allocation fails. That process must not be the server.
"""

import contextlib
import io
import json
import sys
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from app.tables.sheets.unread import restore_errors, restore_zeros

_MOST_BYTES = 1536 * 1024**2
_LARGEST_EXACT_INTEGER = 2**53


def _plain(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer() and abs(value) <= _LARGEST_EXACT_INTEGER:
        return int(value)
    if isinstance(value, datetime) and value.time() == time.min:
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return value


def _sheets(file: io.BytesIO, wanted: str, most_rows: int, most_chars: int) -> dict[str, Any]:
    workbook = CalamineWorkbook.from_filelike(file)
    sheets = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    read: dict[str, list[tuple[int, list[Any]]]] = {}
    for each in sheets:
        if each.name.strip().casefold() == wanted if wanted else each.visible == SheetVisibleEnum.Visible:
            rows = enumerate(workbook.get_sheet_by_name(each.name).to_python(skip_empty_area=False), 1)
            filled = ((number, row) for number, row in rows if row.count("") < len(row))
            by_number = {number: list(map(_plain, row)) for number, row in islice(filled, most_rows)}
            restore_zeros(file, each.name, by_number)
            restore_errors(file, each.name, by_number)
            read[each.name] = sorted(by_number.items())[:most_rows]
    if sum(len(str(value)) for rows in read.values() for _, row in rows for value in row) > most_chars:
        raise MemoryError
    return {"names": [each.name for each in sheets], "sheets": read}


def main() -> None:
    # Windows has no such limit, and macOS may refuse it. The caller's time limit holds everywhere.
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (_MOST_BYTES, _MOST_BYTES))
    try:
        file = io.BytesIO(sys.stdin.buffer.read())
        answer = _sheets(file, sys.argv[1].strip().casefold(), int(sys.argv[2]), int(sys.argv[3]))
    except PasswordError:
        answer = {"problem": "is protected by a password"}
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise
        answer = {"problem": "is damaged, is protected by a password, or is not a spreadsheet"}
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    main()
