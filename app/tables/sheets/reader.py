"""From a file's bytes to the rows of a write."""

import marshal
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Invalid, TooLarge
from app.tables.checks import check_columns, matching_column
from app.tables.comparing import as_text
from app.tables.models import Cells
from app.tables.modes import Batch, LazyRows
from app.tables.schemas import SEPARATORS, FileOptions
from app.tables.sheets.delimited import read_delimited
from app.tables.sheets.formulas import unguarded
from app.tables.sheets.header import column_names, split_at_header
from app.tables.sheets.lines import (
    MOST_CELLS,
    MOST_ROWS,
    MOST_TEXT_BYTES,
    Line,
    pack,
    text_bytes,
    too_many_cells,
    too_many_rows,
)
from app.tables.sheets.remarks import remark_on_day_counts, remark_on_errors, row_of_units
from app.tables.sheets.totals import without_totals
from app.tables.sheets.values import Reader, Texts, column_readers
from app.tables.sheets.workbook import is_workbook, read_workbook
from app.tables.store import batches

MAX_FILE_BYTES = 32 * 1024**2


def read_file(data: bytes, options: FileOptions, key: str | None = None) -> Batch:
    """The format is told from the content. An empty cell is null."""
    meant_as_text: dict[int, int] | None = {}
    if is_workbook(data):
        (lines, meant_as_text), separator = read_workbook(data, options.sheet), None
    else:
        lines, separator = read_delimited(data, options.encoding, SEPARATORS.get(options.separator or ""))
    header, body = split_at_header(lines, options.header_row)
    names = column_names(header, body)
    columns = list(names.values())
    check_columns(columns)
    body = without_totals(body, options.totals)
    _check_size(len(body), columns)
    remark_on_errors(body)
    remark_on_day_counts(body, names)
    units = row_of_units(body)

    as_it_is: Callable[[Any], Any] = unguarded if separator else as_text if options.types == "text" else _same

    def written_row(index: int) -> Cells:
        cells = body[index].cells
        return {name: as_it_is(cells[place]) if place in cells else None for place, name in names.items()}

    rows = as_written = LazyRows(len(body), written_row)
    if meant_as_text is not None and options.types != "text":
        keys = [matching_column(key, columns) or key] if key else []
        free = {place: name for place, name in names.items() if meant_as_text.get(place, 0) <= header.number}
        texts = _texts_by_column(body[1:] if units else body, free)
        find = partial(column_readers, keys=keys, separator=separator, decimal=options.decimal, dates=options.dates)
        readers = find(texts) if separator else _for_a_workbook(partial(find, texts))
        rows = _typed(body, names, readers) if readers else as_written
    return Batch(rows, columns, lambda index: f"Row {body[index].number}", as_written)


def _check_size(rows: int, columns: list[str]) -> None:
    if rows > MOST_ROWS:
        raise too_many_rows()
    if rows * len(columns) > MOST_CELLS:
        raise too_many_cells()
    # Every stored row repeats the columns' names, so a small file can stand for a huge write.
    if rows * text_bytes(columns) > MOST_TEXT_BYTES:
        raise TooLarge("The file's rows times its columns' names are over the limit of 64 MiB. Import it in parts.")


def _for_a_workbook(find: Callable[[], dict[str, Reader]]) -> dict[str, Reader]:
    """Numbers and dates that were pasted in as text are read as in CSV. In doubt, they stay text."""

    def read_text(read: Reader, value: Any) -> Any:
        return read(value) if isinstance(value, str) and not value.startswith("'") else value

    try:
        return {name: partial(read_text, read) for name, read in find().items()}
    except Invalid as doubt:
        warn(f"Left the numbers and dates that are stored as text as they are. {doubt.detail}")
        return {}


def _same(value: Any) -> Any:
    return value


def _texts_by_column(body: list[Line], names: dict[int, str]) -> Iterator[tuple[str, Texts]]:
    """Only one column is unpacked at a time."""
    packed: dict[int, list[bytes]] = {place: [] for place in names}
    for lines in batches(body):
        rows = [line.cells for line in lines]
        for place, pieces in packed.items():
            pieces.append(pack([cells.get(place) for cells in rows]))
    for place, name in names.items():
        texts: Texts = {}
        for line, text in zip(
            body, (text for piece in packed.pop(place) for text in marshal.loads(piece)), strict=True
        ):
            if isinstance(text, str):
                texts.setdefault(text, line.number)
        yield name, texts


def _typed(body: list[Line], names: dict[int, str], readers: dict[str, Reader]) -> LazyRows:
    columns, in_order = list(names.values()), [(place, readers.get(name, _same)) for place, name in names.items()]
    packed = [
        pack([read(cells[place]) if place in cells else None for place, read in in_order])
        for cells in (line.cells for line in body)
    ]
    return LazyRows(len(packed), lambda index: dict(zip(columns, marshal.loads(packed[index]), strict=True)))
