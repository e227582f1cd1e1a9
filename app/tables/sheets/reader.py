"""From a file's bytes to the rows of a write."""

import math
from typing import Any

from app.core.arguments.jsontext import compact
from app.core.errors import TooLarge
from app.tables.checks import MAX_ROWS, check_columns, matching_column
from app.tables.comparing import as_text
from app.tables.modes import Batch
from app.tables.schemas import SEPARATORS, FileOptions
from app.tables.sheets.delimited import read_delimited
from app.tables.sheets.formulas import unguarded
from app.tables.sheets.header import column_names, split_at_header
from app.tables.sheets.lines import too_many_rows
from app.tables.sheets.totals import without_totals
from app.tables.sheets.values import Texts, typed_columns
from app.tables.sheets.workbook import is_workbook, read_workbook

MAX_FILE_BYTES = 32 * 1024**2

_MOST_CHARS_OF_NAMES = 64 * 1024**2


def read_file(data: bytes, options: FileOptions, key: str | None = None) -> Batch:
    """The format is told from the content. An empty cell is null."""
    if is_workbook(data):
        lines, separator = read_workbook(data, options.sheet), None
    else:
        lines, separator = read_delimited(data, options.encoding, SEPARATORS.get(options.separator or ""))
    header, body = split_at_header(lines, options.header_row)
    if len(body) > MAX_ROWS:
        raise too_many_rows()
    names = column_names(header, body)
    columns = list(names.values())
    check_columns(columns)
    # Every stored row repeats the columns' names, so a small file can stand for a huge write.
    if len(body) * len(compact(dict.fromkeys(columns))) > _MOST_CHARS_OF_NAMES:
        raise TooLarge("The file's rows times its columns' names are over the limit of 64 MiB. Import it in parts.")
    body = without_totals(body, options.totals)
    rows = [{name: line.cells.get(index) for index, name in names.items()} for line in body]
    as_written = [{name: _as_it_is(value, options, separator) for name, value in row.items()} for row in rows]

    if separator is None or options.types == "text":
        rows = as_written
    else:
        texts: dict[str, Texts] = {name: {} for name in columns}
        for line in body:
            for index, text in line.cells.items():
                texts[names[index]].setdefault(text, line.number)
        keys = [matching_column(key, columns) or key] if key else []
        typed = typed_columns(texts, keys=keys, separator=separator, decimal=options.decimal, dates=options.dates)
        rows = [{name: text and typed[name][text] for name, text in row.items()} for row in rows]
    return Batch(rows, columns, lambda index: f"Row {body[index].number}", as_written)


def _as_it_is(value: Any, options: FileOptions, separator: str | None) -> Any:
    if value is None:
        return None
    if separator:
        return unguarded(value)
    is_json = not isinstance(value, float) or math.isfinite(value)
    return value if is_json and options.types != "text" else as_text(value)
