"""Filtering and ordering by what cells mean. A cell that leaves the answer open refuses the query, and is named."""

import operator
from calendar import monthrange
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, partial
from typing import Any, NamedTuple

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.checks import shortened
from app.tables.comparing import fold, identity
from app.tables.meanings import (
    Meaning,
    Style,
    depends_on_style,
    has_digits,
    in_one_unit,
    is_measure,
    is_unclear,
    meaning,
    meanings_of,
    styles_of,
)
from app.tables.models import Cells

RANGES: dict[str, Callable[[Any, Any], Any]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}

_MOST_NAMED = 10
_RANKS = {"number": 0, "version": 1, "date": 2, "quarter": 3, "time": 4, "text": 5}
_TWO_WAYS = "the answer depends on how they are read, as with 1.200, 3.10 or 01/02/2031"
_UNITS = "they are in different units"
_UNREADABLE = "they are not the same kind of value as the rest"
_UNCLEAR = "it is not clear which amount or date they stand for"
_A_MONTH = "they name a month, and the limit is a day in it"
_FIX = "Write numbers like 1200.5 and dates like 2031-02-01, or leave those cells out with ne (is not)"

# Whether a cell passes, or else why that cannot be said.
Verdict = bool | str


class Test(NamedTuple):
    """`word` is a range with one operand, or `in` or `ne` with any number."""

    column: str
    word: str
    operands: list[Any]


class Term(NamedTuple):
    column: str
    descends: bool


class Row(NamedTuple):
    position: int
    cells: Cells


@dataclass(frozen=True)
class Judge:
    """Row cells must be hashable: a list or an object comes as its text."""

    key: str | None
    # Every value of a column, also in the rows that other conditions have left out.
    whole_column: Callable[[str], Collection[Any]]
    # Each of many groups asks for them.
    _column_styles: dict[str, list[Style]] = field(default_factory=dict)

    def passing(self, rows: list[Row], tests: Sequence[Test]) -> list[Row]:
        """A row that fails one test is out, whatever the others make of it."""
        checks = [(test, cache(self._check(test, rows))) for test in tests]
        for test, check in checks:
            rows = [row for row in rows if check(row.cells.get(test.column)) is not False]
        for test, check in checks:
            doubts = [(row, why) for row in rows if (why := check(row.cells.get(test.column))) is not True]
            if doubts:
                subject = f"where {test.column!r} {test.word} {shortened(test.operands[0])}"
                reason = doubts[0][1]
                raise self._refusal(subject, str(reason), test.column, [row for row, why in doubts if why == reason])
        return rows

    def ordered(self, rows: list[Row], terms: Sequence[Term]) -> list[Row]:
        for term in reversed(terms):
            values = {row.cells.get(term.column) for row in rows}
            readings = [in_one_unit(meanings_of(values, style)) for style in self._styles(term.column, values)]
            first, *others = (_sorted(rows, term, reading) for reading in readings)
            reason, odd = _unsortable(readings[0])
            if any(other != first for other in others):
                reason, odd = _TWO_WAYS, {value for value in values if len({each[value] for each in readings}) > 1}
            if odd:
                named = [row for row in rows if row.cells.get(term.column) in odd]
                raise self._refusal(f"order_by {term.column!r}", reason, term.column, named)
            rows = first
        return rows

    def amounts(self, rows: list[Row], column: str, subject: str) -> list[Decimal]:
        """The numbers to add up. A cell that says it has no value, as n/a does, is left out."""
        values = {row.cells[column] for row in rows}
        first, *others = (meanings_of(values, style) for style in self._styles(column, values))
        if blanks := sorted(shortened(value) for value, cell in first.items() if cell.kind == "none"):
            warn(f"Left out the rows with {', '.join(blanks[:_MOST_NAMED])} in {column!r}, as they have no value.")
        numbers = {value: cell for value, cell in first.items() if cell.kind != "none"}
        mixed = _units_clash({cell.unit for cell in numbers.values()}) or any(c.compound for c in numbers.values())
        others = [other for other in others if all(cell.kind != "version" for cell in other.values())]
        for reason, odd in (
            ("they are not numbers", {value for value, cell in numbers.items() if cell.kind != "number"}),
            (_TWO_WAYS, {value for value in numbers if any(other[value] != first[value] for other in others)}),
            (_UNITS, {value for value, cell in numbers.items() if mixed and cell.unit}),
        ):
            if odd:
                raise self._refusal(subject, reason, column, [row for row in rows if row.cells[column] in odd], "added")
        return [Decimal(numbers[row.cells[column]].size) for row in rows if row.cells[column] in numbers]

    def _styles(self, column: str, values: Collection[Any], operands: Collection[Any] = ()) -> list[Style]:
        if not any(map(depends_on_style, (*values, *operands))):
            return [Style()]
        if operands:
            return styles_of(column, self.whole_column(column), operands)
        if column not in self._column_styles:
            self._column_styles[column] = styles_of(column, self.whole_column(column))
        return self._column_styles[column]

    def _check(self, test: Test, rows: list[Row]) -> Callable[[Any], Verdict]:
        if test.column == self.key and test.word not in RANGES:
            keys = set(map(identity, test.operands))
            return lambda value: (identity(value) in keys) == (test.word == "in")
        values = {row.cells.get(test.column) for row in rows}
        styles = self._styles(test.column, values, test.operands)
        if test.word in RANGES:
            ways = [_range_check(test, values, style) for style in styles]
        else:
            # Among 3.1 and 3.10, asking for the text of one means that one.
            spelled = all(isinstance(operand, str) and operand in values for operand in test.operands)
            styles = styles[-1:] if spelled and styles[-1].versions else styles
            ways = [_equality_check(test, style) for style in styles]
        if len(ways) == 1:
            return ways[0]
        return lambda value: verdicts.pop() if len(verdicts := {way(value) for way in ways}) == 1 else _TWO_WAYS

    def _refusal(self, subject: str, reason: str, column: str, rows: Sequence[Row], verb: str = "compared") -> Invalid:
        first: dict[Any, Row] = {}
        for row in rows:
            first.setdefault(row.cells.get(column), row)
        named = [
            shortened(value)
            + (f" ({self.key} {shortened(row.cells[self.key])})" if self.key and self.key != column else "")
            for value, row in list(first.items())[:_MOST_NAMED]
        ]
        more = f" and {len(first) - len(named):,} more" if len(first) > len(named) else ""
        return Invalid(f"{subject}: some cells cannot be {verb}, since {reason}: {', '.join(named)}{more}. {_FIX}.")


def _range_check(test: Test, values: Collection[Any], style: Style) -> Callable[[Any], Verdict]:
    compare, bound, cells = RANGES[test.word], meaning(test.operands[0], style), meanings_of(values, style)
    kinds = Counter(cell.kind for cell in cells.values() if cell.kind != "none")
    if bound.kind in ("text", "none") or (bound.loose and not kinds["number"]):
        if 2 * kinds["text"] < kinds.total():
            return lambda value: cells[value].kind != "none" and _UNREADABLE
        if _unclear(cells):
            return lambda value: cells[value].kind != "none" and _UNCLEAR
        text = fold(test.operands[0])
        return lambda value: bool(folded := fold(value)) and compare(folded, text)
    if blanks := sorted(shortened(value) for value, cell in cells.items() if cell.kind == "none" and fold(value)):
        warn(f"Left out the rows with {', '.join(blanks[:_MOST_NAMED])} in {test.column!r}, as they have no value.")
    if bound.unit:
        # No cell is a tuple.
        cells = in_one_unit(cells | {(): bound})
        bound = cells.pop(())
    units = {cell.unit for cell in cells.values() if cell.kind == "number"}
    is_mixed = _units_clash(units) or any(cell.compound for cell in cells.values())
    return partial(_in_range, cells, compare, bound, is_mixed)


def _in_range(
    cells: dict[Any, Meaning], compare: Callable[[Any, Any], bool], bound: Meaning, mixed_units: bool, value: Any
) -> Verdict:
    cell = cells[value]
    if cell.kind != bound.kind:
        return cell.kind != "none" and _UNREADABLE
    if cell.kind == "date" and cell.whole and len(cell.unit) < len(bound.unit) and bound.unit.startswith(cell.unit):
        # A month passes or fails as a whole only if its first and its last day do.
        last = f"{cell.unit}-{monthrange(*map(int, cell.unit.split('-')))[1]}"
        verdicts = {compare(day, bound.unit) for day in (f"{cell.unit}-01", last)}
        return verdicts.pop() if len(verdicts) == 1 else _A_MONTH
    if cell.kind == "date" and bound.whole:
        return compare((cell.size if cell.whole else cell.unit)[: len(bound.unit)], bound.unit)
    if cell.kind == "number" and cell.unit != bound.unit and (mixed_units or (cell.unit and bound.unit)):
        return _UNITS
    return compare(cell.size, bound.size)


def _units_clash(units: set[str]) -> bool:
    return len(units - {""}) > 1 or (len(units) > 1 and any(map(is_measure, units)))


def _equality_check(test: Test, style: Style) -> Callable[[Any], Verdict]:
    spellings, units = set(map(fold, test.operands)), dict[tuple[str, Any], set[str]]()
    for operand in test.operands:
        wanted = meaning(operand, style)
        if not (_is_a_code(operand) or wanted.kind in ("text", "none") or (wanted.loose and wanted.unit)):
            size = wanted.unit if wanted.whole else wanted.size
            units.setdefault((wanted.kind, size), set()).add(wanted.unit if wanted.kind == "number" else "")

    def is_among(value: Any) -> bool:
        if fold(value) in spellings:
            return True
        if _is_a_code(value):
            return False
        cell = meaning(value, style)
        if cell.kind == "date":
            return any(("date", size) in units for size in (cell.size, cell.unit, cell.unit[:7]))
        if cell.loose:
            return cell.unit in units.get((cell.kind, cell.size), ())
        return any(unit == cell.unit or not (unit and cell.unit) for unit in units.get((cell.kind, cell.size), ()))

    return lambda value: is_among(value) == (test.word == "in")


def _is_a_code(value: Any) -> bool:
    """007 and +4930123 have a place among numbers, but equal only themselves."""
    return isinstance(value, str) and len(text := value.strip()) > 1 and text[0] in "0+" and text[1:].isdecimal()


def _sorted(rows: list[Row], term: Term, reading: dict[Any, Meaning]) -> list[Row]:
    """Either way, numbers and dates come before text, and cells with no value last."""
    groups: dict[int, list[Row]] = {}
    kinds = Counter(cell.kind for cell in reading.values())
    if 2 * kinds["text"] > kinds.total() - kinds["none"]:
        # In a column of words, "Unknown" is one more.
        words = {
            value: Meaning("text", fold(value)) for value in reading if reading[value].kind == "none" and fold(value)
        }
        reading = reading | words
    for row in rows:
        groups.setdefault(_RANKS.get(reading[row.cells.get(term.column)].kind, len(_RANKS)), []).append(row)
    return [
        row
        for _, group in sorted(groups.items())
        for row in sorted(group, key=lambda row: reading[row.cells.get(term.column)].size, reverse=term.descends)
    ]


def _unsortable(reading: dict[Any, Meaning]) -> tuple[str, set[Any]]:
    """The cells, such as "about 900", that belong somewhere among a column's numbers or dates."""
    figures = {value: cell for value, cell in reading.items() if cell.kind != "text" or has_digits(cell.size)}
    kinds = Counter[str](cell.kind for cell in figures.values() if cell.kind != "none")
    usual = max(kinds, key=lambda kind: (kinds[kind], kind != "text"), default="text")
    if usual == "text":
        return _UNCLEAR, _unclear(reading)
    odd = {value for value, cell in figures.items() if cell.kind not in (usual, "none")}
    # A column of titles may hold both 1984 and Fahrenheit 451.
    if odd and kinds[usual] >= len(reading) - len(figures):
        return _UNREADABLE, odd
    if usual == "number" and _units_clash({cell.unit for cell in figures.values() if cell.kind == usual}):
        return _UNITS, {value for value, cell in figures.items() if cell.unit}
    return "", set()


def _unclear(reading: dict[Any, Meaning]) -> set[Any]:
    """In a column that is mostly of amounts or dates, the ones that cannot be read."""
    unclear = {value for value, cell in reading.items() if is_unclear(cell)}
    filled = [cell for cell in reading.values() if cell.kind != "none"]
    words = sum(cell.kind == "text" for cell in filled) - len(unclear)
    return unclear if len(filled) > max(1, 2 * words) else set()
