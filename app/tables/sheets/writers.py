"""A table as CSV, xlsx or JSON, written row by row so that its size costs no memory."""

import csv
import io
import tempfile
from collections.abc import Callable, Iterable
from typing import IO, Any, NamedTuple

from app.core.arguments.jsontext import compact
from app.core.errors import TooLarge
from app.tables.comparing import as_text
from app.tables.models import Cells
from app.tables.sheets.formulas import guarded

# Excel's own limits.
_XLSX_ROWS, _XLSX_CELL_CHARS, _XLSX_LARGEST_EXACT = 1_048_576, 32_767, 10**15 - 1


def _write_csv(file: IO[bytes], columns: list[str], rows: Iterable[Cells]) -> None:
    def cell(value: Any) -> str:
        return guarded(value) if isinstance(value, str) else as_text(value)

    line = io.StringIO()
    writers = {False: csv.writer(line), True: csv.writer(line, quoting=csv.QUOTE_ALL)}

    def write(values: Iterable[Any]) -> None:
        cells = [cell(value) for value in values]
        # Where the list separator is a semicolon, Excel would start a new cell, and so perhaps a formula, at one.
        writers[any(";" in text or "\t" in text or "|" in text for text in cells)].writerow(cells)
        file.write(line.getvalue().encode())
        line.seek(0)
        line.truncate()

    write(columns)
    for row in rows:
        write(map(row.get, columns))


def _write_json(file: IO[bytes], columns: list[str], rows: Iterable[Cells]) -> None:
    file.write(b"[")
    for index, row in enumerate(rows):
        file.write(b",\n" if index else b"\n")
        file.write(compact({column: row[column] for column in columns if column in row}).encode())
    file.write(b"\n]\n")


def _write_xlsx(file: IO[bytes], columns: list[str], rows: Iterable[Cells]) -> None:
    # Here, so that a start of the server does not load it.
    import xlsxwriter

    with (
        tempfile.TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as workbook,
    ):
        sheet = workbook.add_worksheet()
        bold, as_typed = (
            workbook.add_format({"bold": True, "num_format": "@"}),
            workbook.add_format({"num_format": "@"}),
        )
        sheet.freeze_panes(1, 0)
        for index, column in enumerate(columns):
            sheet.set_column(index, index, min(max(len(column) + 2, 14), 50))
            sheet.write_string(0, index, column, bold)
        for number, row in enumerate(rows, 1):
            if number >= _XLSX_ROWS:
                raise TooLarge(f"xlsx has a limit of {_XLSX_ROWS - 1:,} rows under the header. Use format=csv or json.")
            for index, column in enumerate(columns):
                value = row.get(column)
                if isinstance(value, bool):
                    sheet.write_boolean(number, index, value)
                elif isinstance(value, float) or (isinstance(value, int) and abs(value) <= _XLSX_LARGEST_EXACT):
                    sheet.write_number(number, index, value)
                elif len(text := as_text(value)) > _XLSX_CELL_CHARS:
                    raise TooLarge(
                        f"The cell in {column!r} of row {number} has {len(text):,} characters, and xlsx has a limit of "
                        f"{_XLSX_CELL_CHARS:,}. Use format=csv or json."
                    )
                elif text:
                    sheet.write_string(number, index, text, as_typed)


class Format(NamedTuple):
    media_type: str
    write: Callable[[IO[bytes], list[str], Iterable[Cells]], None]


FORMATS = {
    "csv": Format("text/csv; charset=utf-8", _write_csv),
    "xlsx": Format("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _write_xlsx),
    "json": Format("application/json", _write_json),
}
