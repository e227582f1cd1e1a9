"""How a file is shown on its page. Nothing that was uploaded is ever part of the page as markup."""

import csv
import io
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from app.files.models import FileVersion
from app.files.naming import PDF
from app.files.sending import PICTURES
from web.markdown import Part, part_of

_TABLES = ("text/csv", "text/tab-separated-values")
_PROSE = (
    *("text/plain", "message/rfc822", "application/rtf", "application/epub", "application/msword"),
    *("application/vnd.openxmlformats-", "application/vnd.oasis.opendocument.", "application/vnd.ms-powerpoint"),
)
_ROWS, _COLUMNS, _TABLE_CHARS = 200, 50, 200_000


@dataclass(frozen=True)
class Preview:
    kind: Literal["picture", "pdf", "table", "markdown", "prose", "code", "none"]
    part: Part | None = None
    rows: list[list[str]] = field(default_factory=list)
    # Whether a table has more rows or columns than these.
    cut: bool = False


def preview_of(version: FileVersion, text: str, start: int) -> Preview:
    # A browser runs no script of an SVG that it shows as a picture.
    if version.content_type in PICTURES or version.content_type == "image/svg+xml":
        return Preview("picture")
    if version.content_type == PDF:
        return Preview("pdf")
    if not text:
        return Preview("none")
    if version.content_type in _TABLES and (table := _table(text)):
        return table
    if version.content_type == "text/markdown":
        return Preview("markdown", part_of(text, start))
    return Preview("prose" if version.content_type.startswith(_PROSE) else "code", part_of(text, start))


def _table(text: str) -> Preview | None:
    head = part_of(text, size=_TABLE_CHARS)
    try:
        readings = [_rows(head.text, separator) for separator in ",;\t"]
    except csv.Error:
        return None
    # The separator that gives the most rows the same number of cells.
    rows = max(readings, key=lambda rows: sum(1 < len(row) == len(rows[len(rows) // 2]) for row in rows))
    width = max(map(len, rows), default=0)
    cut = head.next_start is not None or len(rows) > _ROWS + 1 or width > _COLUMNS
    even = [(row + [""] * _COLUMNS)[: min(width, _COLUMNS)] for row in rows[: _ROWS + 1]]
    return Preview("table", rows=even, cut=cut) if even else None


def _rows(text: str, separator: str) -> list[list[str]]:
    return list(islice(filter(any, csv.reader(io.StringIO(text, newline=""), delimiter=separator)), _ROWS + 2))
