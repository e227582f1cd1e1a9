"""What the owner types into the grid. It takes the type of the column's other cells, as in a spreadsheet."""

import contextlib
from collections import Counter
from typing import Any

from sqlalchemy import select

from app.core.arguments.jsontext import clean, parse_json
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.tables.comparing import as_text, is_placeholder
from app.tables.filters import stored_form
from app.tables.models import CURRENT, Table, TableRow
from app.tables.sheets.numbers import MARKS, number_in

_CELLS_LOOKED_AT = 100
_LARGEST_EXACT_INTEGER = 10**15 - 1


def typed_in(session: Session, table: Table, column: str, text: str, replaced: Any = None) -> Any:
    if not text:
        return None
    kind = _kind_of_column(session, table, column, replaced)
    if kind == "text":
        return text
    if kind == "number":
        numbers = (number_in(text.strip(), mark) for mark in MARKS)
        if (number := next((each for each in numbers if each is not None), None)) is not None:
            return number
    if kind == "boolean" and text.strip().lower() in ("true", "false"):
        return text.strip().lower() == "true"
    with contextlib.suppress(Invalid):
        value = clean(parse_json(text), depth=4)
        # With no column of numbers to go by, 1.10 and long ids are text, since a number would not keep them.
        is_exact = _kind(value) == "number" and as_text(value) == text.strip() and abs(value) <= _LARGEST_EXACT_INTEGER
        if is_exact or isinstance(value, bool | list | dict):
            return value
    return text


def _kind_of_column(session: Session, table: Table, column: str, replaced: Any) -> str | None:
    """The cell that is being replaced counts only if it is the only one, since it may be the odd one out."""
    filled = select(TableRow.cells).filter_by(table_id=table.id, until=CURRENT).where(stored_form(column).is_not(None))
    rows = session.scalars(filled.order_by(TableRow.position).limit(_CELLS_LOOKED_AT))
    kinds = Counter(kind for cells in rows if (kind := _kind(cells.get(column))))
    others = kinds - Counter([_kind(replaced) or ""])
    return max(others, key=lambda kind: (others[kind], kind != "text"), default=_kind(replaced))


def _kind(value: Any) -> str | None:
    if isinstance(value, str):
        return "text" if value.strip() and not is_placeholder(value.strip()) else None
    return {bool: "boolean", int: "number", float: "number", list: "JSON", dict: "JSON"}.get(type(value))
