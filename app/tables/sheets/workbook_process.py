"""Reads a workbook's sheets. It is run through `read_limited`.

calamine lays a sheet out as one rectangle of up to 100 million cells, so a tiny file with one far cell needs gigabytes.
"""

import io
from datetime import date, datetime, time, timedelta
from itertools import islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from app.tables.sheets.unread import restore_errors, restore_zeros
from orbit_formats.limited import Unreadable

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


def read_sheets(file: IO[bytes], wanted: str, most_rows: int, most_chars: int) -> dict[str, Any]:
    try:
        return _sheets(io.BytesIO(file.read()), wanted.strip().casefold(), most_rows, most_chars)
    except PasswordError:
        raise Unreadable("it is protected by a password") from None
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise
        raise Unreadable("it is damaged, is protected by a password, or is not a spreadsheet") from None
