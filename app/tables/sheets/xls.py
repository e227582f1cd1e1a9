"""xls, the workbook of Excel 97 to 2003."""

import io
from collections.abc import Iterator
from typing import Any

import xlrd

from app.tables.sheets.formats import BUILT_IN, number_reader, shows_text
from app.tables.sheets.lines import Filled
from app.tables.sheets.xlsx import Remarks


class OldWorkbook:
    def __init__(self, data: bytes) -> None:
        self._book = book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        self.sheets: dict[str, bool] = {sheet.name: not sheet.visibility for sheet in book.sheets()}
        named = {str(key): each.format_str for key, each in book.format_map.items() if each.format_str}
        codes = BUILT_IN | named
        self._codes = {index: codes.get(str(style.format_key), "") for index, style in enumerate(book.xf_list)}

    def rows(self, name: str, remarks: Remarks) -> Iterator[tuple[int, Filled]]:
        sheet = self._book.sheet_by_name(name)
        remarks.merged += [(top + 1, left, below, beside - 1) for top, below, left, beside in sheet.merged_cells]
        for number, row in enumerate(sheet.get_rows(), 1):
            cells = {index: self._value(cell) for index, cell in enumerate(row) if cell.value != ""}
            for index, value in cells.items():
                if type(value) is str and shows_text(self._codes.get(row[index].xf_index, "")):
                    remarks.as_text[index] = number
            yield number, cells

    def _value(self, cell: xlrd.sheet.Cell) -> Any:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#N/A")
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_TEXT:
            return cell.value
        return number_reader(self._codes.get(cell.xf_index, ""), bool(self._book.datemode))(float(cell.value))
