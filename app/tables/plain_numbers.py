"""A column that holds nothing but plain numbers needs no judging. The database filters and orders it, much faster."""

from typing import Any

from sqlalchemy import ColumnElement, or_, select

from app.core.storage.session import Session
from app.tables.comparing import DIVIDER, PAST_DIVIDER, TEXTS, comparable, fold, number_prefix
from app.tables.filters import Condition, stored_form
from app.tables.judging import RANGES, Term, Test
from app.tables.models import TableRow
from app.tables.sheets.versions import names_versions

# Text of any kind, and numbers that as text could be read in another way: 1.234, 3.10 and 5.0.
_NOT_PLAIN = (f"{TEXTS}%", "%.___", "%.%0")


class PlainNumbers:
    def __init__(self, session: Session, rows: Condition, key: str | None) -> None:
        self._session, self._rows, self._key = session, rows, key
        self._known: dict[str, bool] = {}

    def condition(self, test: Test) -> Condition | None:
        """None for a test that has to be judged."""
        if test.column == self._key and test.word not in RANGES:
            return None
        if not (all(map(_is_plain, test.operands)) and self._fills(test.column)):
            return None
        cell = self._cell(test.column)
        if test.word in RANGES:
            # Every stored form of the number itself lies between its two possible bounds.
            end = PAST_DIVIDER if test.word in ("gt", "lte") else DIVIDER
            in_range: Condition = RANGES[test.word](cell, f"{number_prefix(fold(test.operands[0]))}{end}")
            return in_range
        among = cell.in_([comparable(operand) for operand in test.operands])
        return among if test.word == "in" else among.is_not(True)

    def order(self, terms: list[Term]) -> list[ColumnElement[Any]] | None:
        """None for an order that has to be judged."""
        if not all(self._fills(term.column) for term in terms):
            return None
        cells = ((self._cell(term.column), term.descends) for term in terms)
        return [(cell.desc() if descends else cell.asc()).nulls_last() for cell, descends in cells]

    def _fills(self, column: str) -> bool:
        if column not in self._known:
            is_other = or_(*(stored_form(column).like(pattern) for pattern in _NOT_PLAIN))
            other = select(TableRow.position).where(self._rows, is_other).limit(1)
            self._known[column] = not names_versions(column) and self._session.scalar(other) is None
        return self._known[column]

    def _cell(self, column: str) -> ColumnElement[str]:
        return stored_form(column).collate("C") if self._session.is_postgres else stored_form(column)


def _is_plain(operand: Any) -> bool:
    whole_as_text = isinstance(operand, str) and operand.removeprefix("-").isdecimal()
    return (whole_as_text or type(operand) in (int, float)) and number_prefix(fold(operand)) is not None
