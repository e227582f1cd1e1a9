"""A column of only plain numbers, only ISO dates or only words needs no judging: the database compares it, far faster.

In such a column, the order of the stored forms (see `comparing`) is the order of what the cells mean.
"""

import re
from functools import lru_cache, partial
from typing import Any

from sqlalchemy import ColumnElement, func, select

from app.core.storage.session import Session
from app.tables.comparing import DIVIDER, PAST_DIVIDER, TEXTS, comparable, fold, number_prefix
from app.tables.filters import Condition, stored_form
from app.tables.judging import RANGES, Term, Test
from app.tables.meanings import STARTS_A_FIGURE, Kind, Style, depends_on_style, is_unclear, meaning
from app.tables.sheets.versions import names_versions

_TEXT = f"{TEXTS}{DIVIDER}"
# Only this much of each cell is looked at. A longer one is plain only if it starts as words do.
_SEEN = 100
_BETWEEN = "\x1f"
# Numbers that as text could be read in another way: 1.234, 3.10 and 5.0.
_DOUBTFUL_NUMBER = re.compile(rf"\.(?:[^{_BETWEEN}]{{3}}|[^{_BETWEEN}]*0)(?:{_BETWEEN}|$)")
_FIGURE = re.compile(rf"{_BETWEEN}{_TEXT}((?:{STARTS_A_FIGURE.pattern})[^{_BETWEEN}]*)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
# Each of these spellings has a length of its own, so dates of one length are all spelled alike.
_TIME = re.compile(r"(?:t(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{3}|\.\d{6})?)?(?:z|\+00:00)?)?", re.ASCII)


class PlainColumns:
    def __init__(self, session: Session, rows: Condition, key: str | None, table_id: str, version: int) -> None:
        self._session, self._rows, self._key = session, rows, key
        self._kinds = _known_kinds(table_id, version)

    def condition(self, test: Test) -> Condition | None:
        """None for a test that has to be judged."""
        kinds = set(map(_operand_kind, test.operands))
        if (test.column == self._key and test.word not in RANGES) or None in kinds:
            return None
        if kinds != {kind := self._kind(test.column)}:
            return None
        cell, forms = self._cell(test.column), [comparable(operand) for operand in test.operands]
        if kind == "date":
            # A day stands for every time on it.
            cell = func.substr(cell, 1, len(f"{_TEXT}2031-02-01"))
        if test.word not in RANGES:
            return cell.in_(forms) if test.word == "in" else cell.in_(forms).is_not(True)
        # Every stored form of one number lies between its two possible bounds.
        end = PAST_DIVIDER if test.word in ("gt", "lte") else DIVIDER
        bound = f"{number_prefix(fold(test.operands[0]))}{end}" if kind == "number" else forms[0]
        in_range: Condition = RANGES[test.word](cell, bound)
        return in_range

    def order(self, terms: list[Term]) -> list[ColumnElement[Any]] | None:
        """None for an order that has to be judged."""
        if not all(self._kind(term.column) for term in terms):
            return None
        cells = ((self._cell(term.column), term.descends) for term in terms)
        return [(cell.desc() if descends else cell.asc()).nulls_last() for cell, descends in cells]

    def _kind(self, column: str) -> Kind | None:
        if column not in self._kinds:
            # As one string, which arrives several times faster than a row for each cell.
            start = func.substr(func.coalesce(stored_form(column), ""), 1, _SEEN)
            statement = select(func.aggregate_strings(start, _BETWEEN), func.count()).where(self._rows)
            joined, count = self._session.execute(statement).one()
            forms = (joined or "").split(_BETWEEN)
            kind = _column_kind(set(forms) - {""}) if len(forms) == count else None
            self._kinds[column] = None if kind == "number" and names_versions(column) else kind
        return self._kinds[column]

    def _cell(self, column: str) -> ColumnElement[str]:
        return stored_form(column).collate("C") if self._session.is_postgres else stored_form(column)


@lru_cache(maxsize=256)
def _known_kinds(table_id: str, version: int) -> dict[str, Kind | None]:
    """A version of a table never changes, so each of its columns is looked through once."""
    return {}


def _column_kind(forms: set[str]) -> Kind | None:
    joined, lengths = _BETWEEN.join(["", *forms]), set(map(len, forms))
    if (texts := joined.count(f"{_BETWEEN}{_TEXT}")) < len(forms):
        return None if texts or _SEEN in lengths or _DOUBTFUL_NUMBER.search(joined) else "number"
    figures = _FIGURE.findall(joined)
    if len(figures) == len(forms) and len(lengths) == 1 and all(_TIME.fullmatch(text, 10) for text in figures):
        return "date" if all(map(_is_day, {text[:10] for text in figures})) else None
    # Among mostly words, 3M and "2 days ago" are words too.
    is_words = partial(_is_words, among_words=2 * len(figures) < len(forms))
    return "text" if all(len(_TEXT + text) < _SEEN and is_words(text) for text in figures) else None


def _operand_kind(operand: Any) -> Kind | None:
    whole_as_text = isinstance(operand, str) and operand.removeprefix("-").isdecimal()
    if (whole_as_text or type(operand) in (int, float)) and number_prefix(fold(operand)):
        return "number"
    return "date" if _is_day(fold(operand)) else "text" if _is_words(operand) else None


def _is_day(text: str) -> bool:
    return bool(_DAY.fullmatch(text)) and meaning(text, Style()).kind == "date"


def _is_words(value: Any, *, among_words: bool = False) -> bool:
    cell = meaning(value, Style())
    if depends_on_style(value):
        return False
    return among_words if cell.loose or is_unclear(cell) else cell.kind == "text"
