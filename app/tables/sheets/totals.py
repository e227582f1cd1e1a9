"""Rows of totals, and a footnote under the table. Taken for data, a total would double every sum.

A company may be called Total, though. So a row is left out only if the figures prove it a total. One that merely looks
like it is imported, and named in a warning.
"""

import math
import re
from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.checks import shortened
from app.tables.comparing import fold, is_placeholder
from app.tables.sheets.lines import Filled, Line
from app.tables.sheets.numbers import MARKS, Mark, amount_in, any_amount
from app.tables.sheets.remarks import some_of

_LABEL = re.compile(
    r"(?:(?:grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|zwischensumme|итого|合計|合计) ?:?"
    r"|(?:sub)?total .{1,60}|.{1,60} (?:sub)?total"
)
_SUBTOTAL = re.compile(r"\bsub-? ?total|zwischensumme")


def without_totals(body: list[Line], choice: str | None) -> list[Line]:
    if choice == "keep" or len(body) < 2:
        return body
    if len(body[-1].cells) == 1 < len(body[-2].cells) and body[-1].number > body[-2].number + 1:
        if choice != "skip":
            raise Invalid(
                f"{_named(body[-1])} looks like a total or a footnote. Leave it out with totals=skip, or import it "
                "with totals=keep."
            )
        warn(f"{_named(body[-1])} was left out as a total or a footnote. To import it, say totals=keep.")
        body = body[:-1]
    labels = {line.number: label for line in body if (label := _label(line.cells))}
    if _has_only_figures(body[-1].cells) and min(body[-1].cells) > min(body[-2].cells):
        labels[body[-1].number] = ""
    proven, doubtful = _judge(body, labels) if labels else ([], [])
    # Formulas that were never calculated leave a total's label alone in its row.
    if len(last := body[-1].cells) == 1 < len(body[-2].cells) and _LABEL.fullmatch(fold(*last.values())):
        doubtful.append(body[-1])
    if choice == "skip":
        proven, doubtful = sorted([*proven, *doubtful]), []
    if proven:
        warn(f"Left out as a total: {some_of([*map(_named, proven)])}. To import every row, say totals=keep.")
    if doubtful:
        warn(
            f"Imported what may be a total: {some_of([*map(_named, doubtful)])}. To leave it out, import the file "
            "again with totals=skip and mode=replace."
        )
    left_out = {line.number for line in proven}
    return [line for line in body if line.number not in left_out]


def _judge(body: list[Line], labels: dict[int, str]) -> tuple[list[Line], list[Line]]:
    """The rows that are totals, and those that may be."""
    proven: list[Line] = []
    doubtful: list[Line] = []
    # Rows in the middle that add up their group. A last row that adds up all but them proves them.
    of_groups: list[Line] = []
    group, overall, with_groups = _Sums(), _Sums(), _Sums()
    for line in body:
        label, cells, is_last = labels.get(line.number), line.cells, line is body[-1]
        numbers = _numbers(cells)
        is_bare = bool(label) and _has_only_figures(dict(list(cells.items())[1:]))
        if label and is_bare and is_last and overall.match(numbers, 2):
            proven += [*of_groups, line]
            of_groups = []
        elif label and is_bare and is_last and (with_groups.match(numbers, 2) or group.match(numbers, 2)):
            proven.append(line)
        elif label and is_bare and _SUBTOTAL.search(label) and group.match(numbers, 1):
            proven.append(line)
            group = _Sums()
        elif label and is_bare and not is_last and group.match(numbers, 1):
            of_groups.append(line)
            with_groups.add(numbers)
            group = _Sums()
        else:
            if label is not None and (is_bare or overall.match(numbers, 2) or group.match(numbers, 2)):
                doubtful.append(line)
            for sums in (group, overall, with_groups):
                sums.add(numbers)
    return sorted(proven), sorted([*doubtful, *of_groups])


# A row's numbers, by their column and by the decimal mark with which they were read.
_Numbers = dict[tuple[int, Mark], float]


class _Sums:
    def __init__(self) -> None:
        self._rows = 0
        self._sums: _Numbers = {}

    def add(self, numbers: _Numbers) -> None:
        self._rows += 1
        for place, number in numbers.items():
            self._sums[place] = self._sums.get(place, 0) + number

    def match(self, numbers: _Numbers, fewest_rows: int) -> bool:
        """Every number of the row must be its column's sum, with one decimal mark or the other."""
        right = {
            index
            for (index, mark), number in numbers.items()
            if math.isclose(number, self._sums.get((index, mark), math.inf), abs_tol=0.005)
        }
        return self._rows >= fewest_rows and any(numbers.values()) and right == {index for index, _ in numbers}


def _numbers(cells: Filled) -> _Numbers:
    found = {(index, mark): _number(value, mark) for index, value in cells.items() for mark in MARKS}
    return {place: number for place, number in found.items() if number is not None}


def _number(value: Any, mark: Mark) -> float | None:
    if isinstance(value, str):
        return amount_in(value, mark)
    return None if isinstance(value, bool) else float(value)


def _has_only_figures(cells: Filled) -> bool:
    words = (value for value in cells.values() if not any_amount(value))
    return any(map(any_amount, cells.values())) and all(
        is_placeholder(text) or text.endswith("%") for text in map(fold, words)
    )


def _label(cells: Filled) -> str:
    first = fold(next(iter(cells.values())))
    return first if len(cells) > 1 and _LABEL.fullmatch(first) else ""


def _named(line: Line) -> str:
    return f"Row {line.number} ({shortened(next(iter(line.cells.values())))})"
