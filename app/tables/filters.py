"""Checking `where` and `order_by`. The database compares words; numbers, dates and keys are left to `judging`."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, and_, or_

from app.core.arguments.fields import MAX_PHRASE_CHARS
from app.core.arguments.warnings import did_you_mean
from app.core.errors import Invalid, TooLarge
from app.index.arrays import Array
from app.tables import comparing
from app.tables.checks import MAX_COLUMNS, MAX_ROWS, known_column, matching_column
from app.tables.comparing import DIVIDER, comparable, fold
from app.tables.judging import RANGES, Term, Test
from app.tables.meanings import Style, meaning
from app.tables.models import TableRow

Condition = ColumnElement[bool]

# Only this much of each stored form is read into memory.
SEEN = 100
_OPERATORS = ("eq", "ne", *RANGES, "in", "contains")


class Sieve(NamedTuple):
    """A test of one column's stored forms, for the database and for an array of them. See `held_columns`."""

    column: str
    condition: Condition
    passes: Callable[[Array], Array]


class Filters:
    """A row is kept if it meets all of `conditions` and passes all of `tests`. `sieves` repeat all but the text's."""

    def __init__(self, columns: Sequence[str], key: str | None, wanted: dict[str, Any], text: str | None) -> None:
        self._columns, self._key = columns, key
        self._listed_values = 0
        self.conditions: list[Condition] = []
        self.tests: list[Test] = []
        self.sieves: list[Sieve] = []
        if len(wanted) > MAX_COLUMNS:
            raise TooLarge(f"where names {len(wanted):,} columns, and the limit is {MAX_COLUMNS}.")
        for name, test in wanted.items():
            self._add(known_column(name, columns, "where"), test)
        if text:
            self.conditions.append(or_(False, *(_contains(column, text, "q").condition for column in columns)))

    def hand_over(self, as_sieve: Callable[[Test], Sieve | None]) -> None:
        """Let the database do the tests that it can."""
        made = [(test, as_sieve(test)) for test in self.tests]
        self.tests = [test for test, sieve in made if sieve is None]
        for _, of_column in groupby(made, key=lambda pair: pair[0].column):
            self._require([sieve for _, sieve in of_column if sieve])

    def _require(self, sieves: list[Sieve]) -> None:
        self.sieves += sieves
        # SQLite nests a chain of ANDs one level per term and stops at 1,000, so each column's make one term.
        if each := [sieve.condition for sieve in sieves]:
            self.conditions.append(each[0] if len(each) == 1 else and_(*each).is_(True))

    def _add(self, column: str, test: Any) -> None:
        tests = test if isinstance(test, dict) else {"in" if isinstance(test, list) else "eq": test}
        named = {_operator(column, word): operand for word, operand in tests.items()}
        if not named:
            raise Invalid(f"where: {column!r} needs a value, or one of the operators {', '.join(_OPERATORS)}.")
        if len(named) < len(tests):
            raise Invalid(f"where: {column!r} has the same operator twice. Give each once.")
        made = (self._sieve(column, word, operand) for word, operand in named.items())
        self._require([sieve for sieve in made if sieve])

    def _sieve(self, column: str, word: str, operand: Any) -> Sieve | None:
        if word in ("eq", "ne", "in"):
            return self._among(column, word, operand)
        subject = f"where: {word} on {column!r}"
        if isinstance(operand, dict | list) or not fold(operand):
            raise Invalid(f"{subject} needs text or a number.")
        if word == "contains":
            return _contains(column, operand, subject)
        self.tests.append(Test(column, word, [operand]))
        return None

    def _among(self, column: str, word: str, operand: Any) -> Sieve | None:
        values = operand if isinstance(operand, list) and word != "eq" else [operand]
        self._listed_values += len(values) if values is operand else 0
        if self._listed_values > MAX_ROWS:
            raise TooLarge(f"where: the lists of in and ne hold more than the limit of {MAX_ROWS:,} values.")
        if word == "ne" and values is operand:
            # A cell may hold that very list.
            values = [*values, operand]
        has_figures = any(meaning(value, Style()).kind not in ("text", "none") for value in values)
        if column == self._key or has_figures:
            self.tests.append(Test(column, "ne" if word == "ne" else "in", values))
            if word == "ne" or column != self._key:
                return None
        forms, cell = {comparable(value) for value in values}, stored_form(column)
        among: Condition = cell.in_([form for form in forms if form])
        among = among | cell.is_(None) if None in forms else among
        return Sieve(column, among.is_not(True) if word == "ne" else among, partial(is_among, forms, word == "ne"))


def is_among(wanted: Collection[str | None], is_not: bool, forms: Array) -> Array:
    # A longer one could match nothing that is held, and would make each item of the array as long.
    short = [(form or "").encode() for form in wanted if len(form or "") <= SEEN]
    return np.isin(forms, np.array(short, "S"), invert=is_not)


def order_terms(order_by: str, columns: Sequence[str]) -> list[Term]:
    """`-name` descends, and commas separate columns."""
    whole = any(matching_column(name, columns) for name in (order_by, order_by.strip().removeprefix("-")))
    terms: dict[str, Term] = {}
    for term in [order_by] if whole else order_by.split(",", MAX_COLUMNS):
        descends = term.strip().startswith("-") and matching_column(term, columns) is None
        column = known_column(term.strip()[1:] if descends else term, columns, "order_by")
        terms.setdefault(column, Term(column, descends))
    return list(terms.values())


def stored_form(column: str) -> ColumnElement[str]:
    cell: ColumnElement[str] = TableRow.compared[comparing.slot(column)].as_string()
    return cell


def _operator(column: str, word: str) -> str:
    if (known := word.strip().lower().removeprefix("$")) not in _OPERATORS:
        hint = did_you_mean(known, _OPERATORS)
        raise Invalid(f"where: {word[:60]!r} on {column!r} is not an operator.{hint} Use {', '.join(_OPERATORS)}.")
    return known


def _contains(column: str, operand: Any, subject: str) -> Sieve:
    if len(text := fold(operand)) > MAX_PHRASE_CHARS:
        raise TooLarge(f"{subject} is over the limit of {MAX_PHRASE_CHARS:,} characters.")
    escaped = text.replace("/", "//").replace("%", "/%").replace("_", "/_")

    def passes(forms: Array) -> Array:
        found: Array = np.strings.find(forms, text.encode(), np.strings.find(forms, DIVIDER.encode()) + 1) > 0
        return found

    return Sieve(column, stored_form(column).like(f"%{DIVIDER}%{escaped}%", escape="/"), passes)
