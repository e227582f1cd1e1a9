"""Rows of totals, and a footnote under the table. Taken for data, a total would double every sum."""

import math
import re
from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.checks import shortened
from app.tables.comparing import fold
from app.tables.sheets.lines import Line
from app.tables.sheets.numbers import MARKS, Mark, number_in

_LABEL = re.compile(r"(?:(?:grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|zwischensumme) ?:?")
_LABEL_WITH_NAME = re.compile(r"(?:sub)?total .{1,60}|.{1,60} (?:sub)?total")
_CURRENCY_SIGNS = "$€£¥ \u00a0"


def without_totals(body: list[Line], choice: str | None) -> list[Line]:
    """A labelled row that adds up the rows above is a total. One that only looks like it needs `choice`."""
    if choice == "keep":
        return body
    kept: list[Line] = []
    since_last, overall = _Sums(), _Sums()
    suspects = [_label(line) for line in body]
    if not any(suspects) and not _ends_in_a_footnote(body):
        return body
    for line, label in zip(body, suspects, strict=True):
        is_last = line is body[-1]
        plain = bool(_LABEL.fullmatch(label))
        adds_up = bool(label) and any(sums.match(line, 1 if plain else 2) for sums in (since_last, overall))
        doubtful = kept and ((plain and (is_last or "sub" in label)) or (is_last and _ends_in_a_footnote(body)))
        if not (adds_up or doubtful):
            kept.append(line)
            since_last.add(line)
            overall.add(line)
            continue
        row = f"Row {line.number} ({shortened(next(iter(line.cells.values())))})"
        if not adds_up and choice != "skip":
            raise Invalid(
                f"{row} looks like a total or a footnote. Leave it out with totals=skip, or import it with totals=keep."
            )
        warn(f"{row} was left out as a total or a footnote. To import it, say totals=keep.")
        since_last = _Sums()
    return kept


class _Sums:
    def __init__(self) -> None:
        self._rows = 0
        self._sums: dict[tuple[int, Mark], float] = {}

    def add(self, line: Line) -> None:
        self._rows += 1
        for place, number in _numbers(line).items():
            self._sums[place] = self._sums.get(place, 0) + number

    def match(self, line: Line, fewest_rows: int) -> bool:
        """Every number of the row must be its column's sum, with one decimal mark or the other."""
        numbers = _numbers(line)
        right = {
            index
            for (index, mark), number in numbers.items()
            if math.isclose(number, self._sums.get((index, mark), math.inf), abs_tol=0.005)
        }
        return self._rows >= fewest_rows and any(numbers.values()) and right == {index for index, _ in numbers}


def _numbers(line: Line) -> dict[tuple[int, Mark], float]:
    found = {(index, mark): _number(value, mark) for index, value in line.cells.items() for mark in MARKS}
    return {place: number for place, number in found.items() if number is not None}


def _number(value: Any, mark: Mark) -> float | None:
    if isinstance(value, str):
        return number_in(value.strip(_CURRENCY_SIGNS), mark)
    return None if isinstance(value, bool) else float(value)


def _label(line: Line) -> str:
    first = fold(next(iter(line.cells.values())))
    return first if len(line.cells) > 1 and (_LABEL.fullmatch(first) or _LABEL_WITH_NAME.fullmatch(first)) else ""


def _ends_in_a_footnote(body: list[Line]) -> bool:
    return len(body) > 1 and len(body[-1].cells) == 1 < len(body[-2].cells) and body[-1].number > body[-2].number + 1
