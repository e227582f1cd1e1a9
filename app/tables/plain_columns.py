"""A column of only plain numbers, only ISO dates or only words needs no judging: the database compares it, far faster.

In such a column, the order of the stored forms (see `comparing`) is the order of what the cells mean.
"""

import re
from functools import lru_cache, partial
from typing import Any

from sqlalchemy import ColumnElement, func

from app.core.storage.session import Session
from app.index.arrays import Array
from app.tables.comparing import DIVIDER, PAST_DIVIDER, TEXTS, comparable, fold, number_prefix
from app.tables.filters import SEEN, Sieve, is_among, stored_form
from app.tables.held_columns import BETWEEN, HeldColumns
from app.tables.judging import RANGES, Term, Test
from app.tables.meanings import STARTS_A_FIGURE, Kind, Style, depends_on_style, is_unclear, meaning
from app.tables.sheets.versions import names_versions

_TEXT = f"{TEXTS}{DIVIDER}"
_DAY_CHARS = len(f"{_TEXT}2031-02-01")
# Numbers that as text could be read in another way: 1.234, 3.10 and 5.0.
_DOUBTFUL_NUMBER = re.compile(rf"\.(?:[^{BETWEEN}]{{3}}|[^{BETWEEN}]*0)(?:{BETWEEN}|$)")
_FIGURE = re.compile(rf"{BETWEEN}{_TEXT}((?:{STARTS_A_FIGURE.pattern})[^{BETWEEN}]*)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
# Each of these spellings has a length of its own, so dates of one length are all spelled alike.
_TIME = re.compile(r"(?:t(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d{3}|\.\d{6})?)?(?:z|\+00:00)?)?", re.ASCII)


class PlainColumns:
    def __init__(self, session: Session, held: HeldColumns, key: str | None, table_id: str, version: int) -> None:
        self._session, self._held, self._key = session, held, key
        self._kinds = _known_kinds(table_id, version)

    def sieve(self, test: Test) -> Sieve | None:
        """None for a test that has to be judged."""
        kinds = set(map(_operand_kind, test.operands))
        if (test.column == self._key and test.word not in RANGES) or None in kinds:
            return None
        if kinds != {kind := self._kind(test.column)}:
            return None
        cell, forms = self._cell(test.column), [comparable(operand) for operand in test.operands]
        # A day stands for every time on it.
        cell = func.substr(cell, 1, _DAY_CHARS) if kind == "date" else cell

        def cut(held: Array) -> Array:
            return held.astype(f"S{_DAY_CHARS}") if kind == "date" else held

        if test.word not in RANGES:
            among = cell.in_(forms) if test.word == "in" else cell.in_(forms).is_not(True)
            return Sieve(test.column, among, lambda held: is_among(forms, test.word != "in", cut(held)))
        # Every stored form of one number lies between its two possible bounds.
        end = PAST_DIVIDER if test.word in ("gt", "lte") else DIVIDER
        bound = f"{number_prefix(fold(test.operands[0]))}{end}" if kind == "number" else forms[0] or ""
        compare = RANGES[test.word]
        return Sieve(test.column, compare(cell, bound), lambda held: compare(cut(held), bound.encode()) & (held != b""))

    def order(self, terms: list[Term]) -> list[ColumnElement[Any]] | None:
        """None for an order that has to be judged."""
        if not all(self._kind(term.column) for term in terms):
            return None
        cells = ((self._cell(term.column), term.descends) for term in terms)
        return [(cell.desc() if descends else cell.asc()).nulls_last() for cell, descends in cells]

    def _kind(self, column: str) -> Kind | None:
        if column not in self._kinds:
            forms = self._held.distinct_forms(column)
            kind = None if forms is None else _column_kind(forms - {""})
            self._kinds[column] = None if kind == "number" and names_versions(column) else kind
        return self._kinds[column]

    def _cell(self, column: str) -> ColumnElement[str]:
        return stored_form(column).collate("C") if self._session.is_postgres else stored_form(column)


@lru_cache(maxsize=256)
def _known_kinds(table_id: str, version: int) -> dict[str, Kind | None]:
    """A version of a table never changes, so each of its columns is looked through once."""
    return {}


def _column_kind(forms: set[str]) -> Kind | None:
    """A form that was cut short is plain only if it starts as words do."""
    joined, lengths = BETWEEN.join(["", *forms]), set(map(len, forms))
    if (texts := joined.count(f"{BETWEEN}{_TEXT}")) < len(forms):
        return None if texts or SEEN in lengths or _DOUBTFUL_NUMBER.search(joined) else "number"
    figures = _FIGURE.findall(joined)
    if len(figures) == len(forms) and len(lengths) == 1 and all(_TIME.fullmatch(text, 10) for text in figures):
        return "date" if all(map(_is_day, {text[:10] for text in figures})) else None
    # Among mostly words, 3M and "2 days ago" are words too.
    is_words = partial(_is_words, among_words=2 * len(figures) < len(forms))
    return "text" if all(len(_TEXT + text) < SEEN and is_words(text) for text in figures) else None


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
