"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress, islice

from app.core.arguments.jsontext import clean_text
from app.core.arguments.warnings import warn
from app.core.errors import Invalid, TooLarge
from app.tables.checks import MAX_COLUMNS
from app.tables.sheets.lines import SHEET_COLUMNS, SHEET_ROWS, Allowance, Line, pack
from orbit_formats.decoding import decode

# On a tie the earlier one wins: values often hold commas, and seldom tabs.
_SEPARATORS = "\t;,|"
_SAMPLE_ROWS, _SAMPLE_CHARS = 100, 256 * 1024
# Excel's way of naming the separator.
_SEP_LINE = re.compile(r'"?sep=(.)"?(?=[\r\n])', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
# As copied out of a chat with a model.
_FENCED = re.compile(r"```\w*(\r?\n.*\n)```", re.DOTALL)


def read_delimited(data: bytes, encoding: str | None, separator: str | None) -> tuple[list[Line], str]:
    """The lines, and what separated their cells."""
    text = _decode(data, encoding).removeprefix("\ufeff")
    if "\0" in text[:4]:
        raise Invalid("The file is not CSV, TSV or xlsx. If it is UTF-16 text, say encoding=utf-16-le or utf-16-be.")
    if text[:_SAMPLE_CHARS].lstrip().startswith(("%PDF", '{"', '[{"', "{\n", "[\n", "<!", "<?xml", "<html", "<table")):
        raise Invalid("The file is PDF, JSON or markup, not CSV, TSV or xlsx. Save it as one of those.")
    if fenced := _FENCED.fullmatch(text.strip()):
        text = fenced[1]
    if (named := _SEP_LINE.match(text)) and named[1] in _SEPARATORS:
        text, separator = text[named.end() :], separator or named[1]
    separator = separator or _separator(text[:_SAMPLE_CHARS])
    return _lines(text, separator), separator


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, ValueError) as error:
            raise Invalid(f"encoding: the file cannot be read as {encoding!r} ({error}).") from None
    if (decoded := decode(data)) is None:
        raise Invalid(
            "The file is not xlsx, nor text in UTF-8 or Windows-1252. Name its encoding, or save it as UTF-8."
        )
    if garbled := decoded.garbled:
        raise Invalid(
            f"The file is not UTF-8, and as Windows-1252 it reads {garbled!r}. Save it as UTF-8, or name its "
            "encoding, such as encoding=windows-1251, windows-1250, mac-roman or windows-1252."
        )
    if decoded.is_windows_1252:
        warn("The file is not UTF-8 and was read as Windows-1252. If letters look wrong, name its encoding.")
    return decoded.text


def _separator(sample: str) -> str:
    """The one that cuts the most rows into the same number of cells."""

    def fit(separator: str) -> tuple[bool, float, bool]:
        try:
            reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
            rows = list(islice(filter(any, reader), _SAMPLE_ROWS))
        except csv.Error:
            return False, 0, False
        widths = [len(row) for row in rows if len(row) > 1]
        if not widths:
            return False, 0, False
        width, count = Counter(widths).most_common(1)[0]
        # A bar or a tab in a few cells of a one-column file is not a separator.
        plausible = len(rows[0]) > 1 or 2 * len(widths) >= len(rows)
        return plausible, count, widths[0] == width

    best = max(_SEPARATORS, key=fit)
    return best if fit(best)[0] else ","


def _lines(text: str, separator: str) -> list[Line]:
    lines, allowance = [], Allowance(MAX_COLUMNS)
    for number, row in _rows(text, separator):
        filled = compress(enumerate(row), row)
        if cells := {index: value for index, written in filled if (value := written.strip())}:
            allowance.take(number, cells)
            lines.append(Line(number, pack(cells), len(row)))
    return lines


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    cell = rf'(?> *+"(?:[^"]++|"")*+"|[^{separator}\r\n]*+)'
    too_wide = re.compile(rf"(?:{cell}[{separator}]){{{SHEET_COLUMNS}}}+")
    number, starts_a_row = 0, True

    def text_lines() -> Iterator[str]:
        """The reader makes a list of a whole row, so a row with millions of cells has to be refused before that."""
        nonlocal starts_a_row
        position = 0
        while position < len(text):
            if starts_a_row and too_wide.match(text, position):
                raise TooLarge(
                    f"Row {number + 1} has more than {SHEET_COLUMNS:,} cells, and the limit is {MAX_COLUMNS} columns."
                )
            line_end = _LINE_END.search(text, position)
            start, position, starts_a_row = position, line_end.end() if line_end else len(text), False
            yield clean_text(text[start:position])

    reader = csv.reader(text_lines(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, row in enumerate(reader, 1):
            if number > SHEET_ROWS + 1:
                raise TooLarge(f"The file has more than {SHEET_ROWS:,} rows, counting the empty ones. Remove those.")
            starts_a_row = True
            yield number, row
    except csv.Error as error:
        if "field limit" in str(error):
            raise TooLarge(
                f"Row {number + 1} has a cell over the limit of 64 KiB, or a quotation mark that is never closed."
            ) from None
        raise Invalid(
            f"Row {number + 1} has a quotation mark that is not closed, or text after a closing one. Inside a quoted "
            'cell, write a quotation mark twice ("").'
        ) from None
