"""Reads a workbook's sheets. It is run through `read_limited`."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator
from itertools import compress
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from app.core.errors import TooLarge
from app.tables.sheets.formats import plain
from app.tables.sheets.lines import MOST_CELLS, Allowance, Filled
from app.tables.sheets.ods import OpenWorkbook
from app.tables.sheets.xls import OldWorkbook
from app.tables.sheets.xlsx import Package, Remarks, Workbook
from orbit_formats.limited import Unreadable

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ParseError, LookupError, ValueError, AttributeError, StopIteration)
_STRAY_CELL = "A sheet has a stray cell far from the rest. Delete it, or save the sheet as xlsx or CSV."


class _OtherWorkbook:
    """xlsb, and xls that xlrd refuses. calamine lays a sheet out as a rectangle, and gives no formats or errors."""

    def __init__(self, file: IO[bytes]) -> None:
        self._workbook = CalamineWorkbook.from_filelike(file)
        sheets = (each for each in self._workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet)
        self.sheets = {each.name: each.visible == SheetVisibleEnum.Visible for each in sheets}

    def rows(self, name: str, remarks: Remarks) -> Iterator[tuple[int, Filled]]:
        sheet = self._workbook.get_sheet_by_name(name)
        if sheet.total_height * sheet.total_width > 2 * MOST_CELLS:
            raise TooLarge(_STRAY_CELL)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
            remarks.merged.append((top + 1, left, bottom + 1, right))
        for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
            filled = compress(enumerate(row), (value != "" for value in row))
            yield number, {index: plain(value) for index, value in filled}


_AnyWorkbook = Workbook | OpenWorkbook | OldWorkbook | _OtherWorkbook


def read_sheets(file: IO[bytes], wanted: str, most_columns: int) -> dict[str, Any]:
    try:
        return _sheets(_open(io.BytesIO(file.read())), wanted.strip().casefold(), most_columns)
    except TooLarge as error:
        return {"too_large": error.detail}
    except PasswordError:
        raise Unreadable("it is protected by a password") from None
    except (CalamineError, RuntimeError, *_DAMAGE) as error:
        if "limit exceeded" in str(error):
            return {"too_large": _STRAY_CELL}
        raise Unreadable("it is damaged, is protected by a password, or is not a spreadsheet") from None


def _open(file: io.BytesIO) -> _AnyWorkbook:
    if not file.getvalue().startswith(b"PK"):
        try:
            return OldWorkbook(file.getvalue())
        except MemoryError:
            raise
        except Exception:
            # xlrd fails with errors of any type. calamine forgives more, or else tells the cause.
            return _OtherWorkbook(file)
    if (package := Package(file)).main_part.endswith(".xml"):
        return Workbook(package)
    if "content.xml" in package:
        return OpenWorkbook(package)
    # calamine refuses a zip whose two directories differ in details that office programs ignore.
    with zipfile.ZipFile(file) as untidy, zipfile.ZipFile(tidy := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(untidy.namelist()):
            copy.writestr(name, untidy.read(name))
    tidy.seek(0)
    return _OtherWorkbook(tidy)


def _sheets(workbook: _AnyWorkbook, wanted: str, most_columns: int) -> dict[str, Any]:
    """Each row is JSON of its own, so that the server never holds all the cells as objects."""
    read: dict[str, Any] = {}
    for name, is_visible in workbook.sheets.items():
        if name.strip().casefold() == wanted if wanted else is_visible:
            rows, remarks, allowance = [], Remarks(), Allowance(most_columns)
            for number, cells in workbook.rows(name, remarks):
                if cells:
                    allowance.take(number, cells)
                    rows.append(json.dumps([number, [*cells], [*cells.values()]], ensure_ascii=False))
            read[name] = {"rows": rows, **vars(remarks)}
    return {"names": list(workbook.sheets), "sheets": read, "has_formats": not isinstance(workbook, _OtherWorkbook)}
