"""Lists, a page at a time. The cursor is the last row's place, so a late page costs no more than the first."""

import base64
from collections.abc import Callable
from typing import Annotated, Any, Generic, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field
from sqlalchemy import BigInteger, Select, literal, tuple_
from sqlalchemy.orm import InstrumentedAttribute

from app.core.arguments.inputs import Input
from app.core.arguments.jsontext import clean, compact, parse_json
from app.core.errors import Invalid
from app.core.storage.columns import UtcTime
from app.core.storage.session import Session
from app.core.times import moment

T = TypeVar("T")
Row = TypeVar("Row")
Column = InstrumentedAttribute[Any]


class PageQuery(Input):
    limit: Annotated[int, Field(ge=1, le=500)] = 50
    cursor: str | None = None


class Page(BaseModel, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


def paged(
    session: Session,
    statement: Select[Row],
    query: PageQuery,
    order: tuple[Column, ...],
    view: Callable[[Row], T],
    *,
    descending: bool = True,
) -> Page[T]:
    """One page of the rows that `statement` selects. No two rows may agree in all the columns of `order`."""
    if query.cursor:
        place, last = tuple_(*order), tuple_(*_decode(query.cursor, order))
        statement = statement.where(place < last if descending else place > last)
    statement = statement.order_by(*(column.desc() if descending else column for column in order))
    rows = session.scalars(statement.limit(query.limit + 1)).all()
    shown = rows[: query.limit]
    return Page(items=[view(row) for row in shown], next_cursor=_encode(shown[-1], order) if rows != shown else None)


def _encode(row: object, order: tuple[Column, ...]) -> str:
    values = [str(getattr(row, column.key)) for column in order]
    return base64.urlsafe_b64encode(compact(values).encode()).decode().rstrip("=")


def _decode(cursor: str, order: tuple[Column, ...]) -> list[Any]:
    try:
        values = clean(parse_json(base64.urlsafe_b64decode(cursor + "==")))
        return [literal(_typed(text, column), column.type) for text, column in zip(values, order, strict=True)]
    except (ValueError, TypeError, AttributeError, OverflowError, Invalid):
        raise Invalid("cursor is not one that this list gave out. Send its next_cursor unchanged, or none.") from None


def _typed(text: str, column: Column) -> Any:
    if isinstance(column.type, UtcTime):
        return moment(text, ZoneInfo("UTC"))
    value = column.type.python_type(text)
    if isinstance(value, int) and not 0 <= value < (2**63 if isinstance(column.type, BigInteger) else 2**31):
        raise ValueError("out of range")
    return value
