"""Giving the text in a file's cells a type. All figures of a column are read alike, and never by a silent guess."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.comparing import is_placeholder
from app.tables.sheets.formulas import unguarded
from app.tables.sheets.numbers import MARKS, amount_in, currency_of, number_in
from app.tables.sheets.remarks import ERROR
from app.tables.sheets.versions import must_stay_text
from orbit_formats.dates import ORDERS, iso_date

# A column's distinct texts, each with the first row that has it.
Texts = dict[str, int]
Reader = Callable[[str], Any]

_BOOLEANS = {"true": True, "false": False}
_DIGIT = re.compile(r"\d")


@dataclass
class _Convention:
    """Something that is written in two ways, and the option that says which."""

    option: str
    ways: tuple[str, str]
    # For each column: the ways by which every figure of it can be read.
    _readers: dict[str, dict[str, Reader]] = field(default_factory=dict)
    # For a column that both ways read, but not alike: the refusal.
    _doubts: dict[str, str] = field(default_factory=dict)

    def consider(self, name: str, texts: Texts, read: Callable[[str, Any], Any]) -> bool:
        """Whether the column can be read at all."""
        readers: dict[str, Reader] = {way: partial(_read_by, read, way) for way in self.ways}
        for text, row in texts.items():
            values = {way: value for way in readers if (value := read(text, way)) is not None}
            if not values:
                return False
            if len(values) < len(readers):
                readers = {way: readers[way] for way in values}
            elif len(set(values.values())) > 1 and name not in self._doubts:
                either = ", and ".join(f"{value} with {self.option}={way}" for way, value in values.items())
                self._doubts[name] = f"Row {row}: {text!r} in {name!r} is {either}."
        self._readers[name] = readers
        return True

    def settle(self, named: str | None, usual: str | None = None) -> dict[str, Reader]:
        """The reader of each column that has one. Columns that can be read in only one way speak for the others."""
        evident = {way for found in self._readers.values() if len(found) == 1 for way in found}
        way = named or (min(evident) if len(evident) == 1 else usual)
        settled = {}
        for name, found in self._readers.items():
            if way in found:
                settled[name] = found[way]
            elif not named and len(found) > 1 and name in self._doubts:
                raise Invalid(f"{self._doubts[name]} Say which, or keep every cell as it is with types=text.")
            elif not named:
                settled[name] = next(iter(found.values()))
        return settled


def column_readers(
    columns: Iterable[tuple[str, Texts]],
    *,
    keys: Sequence[str],
    separator: str | None,
    decimal: str | None,
    dates: str | None,
) -> dict[str, Reader]:
    """What each text of each column stands for. A key stays as it is spelled, unless that is a plain whole number."""
    as_numbers, as_dates = _Convention("decimal", MARKS), _Convention("dates", ORDERS)
    readers: dict[str, Reader] = {}
    # For each column, a text that does not stay as it is written.
    examples: dict[str, str | None] = {}
    for name, texts in columns:
        readers[name] = unguarded
        if name in keys and not all(map(str.isdecimal, texts)):
            continue
        if all(text.lower() in _BOOLEANS for text in texts):
            readers[name] = lambda text: _BOOLEANS.get(text.lower(), text)
        elif (figures := _figures(texts)) and not must_stay_text(name, figures):
            if as_numbers.consider(name, figures, number_in):
                continue
            if as_dates.consider(name, figures, partial(iso_date, also_with_dots=dates is not None)):
                examples[name] = next((text for text in figures if iso_date(text, "dmy") != text), None)
            elif as_numbers.consider(name, figures, partial(_amount_in_one_currency, set())):
                examples[name] = next(filter(currency_of, figures))
    numbers = as_numbers.settle(decimal, usual="point" if separator == "," else None)
    readers |= numbers | (settled_dates := as_dates.settle(dates))
    for name, text in examples.items():
        if text and name in numbers:
            warn(
                f"Wrote the amounts in {name!r} as numbers, without their currency: {text!r} is {readers[name](text)}."
            )
        elif text and name in settled_dates:
            warn(f"Wrote the dates in {name!r} as ISO 8601: {text!r} is {readers[name](text)}.")
    return readers


def _read_by(read: Callable[[str, Any], Any], way: str, text: str) -> Any:
    return unguarded(text) if (value := read(text, way)) is None else value


def _amount_in_one_currency(seen: set[str], text: str, mark: Any) -> int | float | None:
    """Without their signs, dollars and euros would pass for the same."""
    if (amount := amount_in(text, mark)) is not None and (currency := currency_of(text)):
        seen.add(currency)
    return amount if len(seen) <= 1 else None


def _figures(texts: Texts) -> Texts:
    """The cells that may be numbers or dates. An n/a or a few words among them stay text, and do not hold them back."""
    figures = {text: row for text, row in texts.items() if _DIGIT.search(text) and not ERROR.fullmatch(text)}
    words = sum(text not in figures and not (is_placeholder(text) or ERROR.fullmatch(text)) for text in texts)
    return figures if len(figures) > words else {}
