"""Giving a text file's cells their types. All figures of a column are read alike, and never by a silent guess."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.comparing import is_placeholder
from app.tables.sheets.formulas import unguarded
from app.tables.sheets.numbers import MARKS, number_in
from app.tables.sheets.versions import must_stay_text
from orbit_formats.dates import ORDERS, iso_date

# A column's distinct texts, each with the first row that has it.
Texts = dict[str, int]
Reading = dict[str, Any]

_BOOLEANS = {"true": True, "false": False}


@dataclass(frozen=True)
class _Convention:
    """Something that is written in two ways, and the option that says which."""

    option: str
    ways: tuple[str, str]
    read: Callable[[str, Any], Any]

    def readings(self, texts: Texts) -> dict[str, Reading]:
        """For each way by which every text can be read."""
        found = {}
        for way in self.ways:
            reading = {}
            for text in texts:
                if (value := self.read(text, way)) is None:
                    break
                reading[text] = value
            else:
                found[way] = reading
        return found

    def settle(self, columns: dict[str, Texts], named: str | None, usual: str | None = None) -> dict[str, Reading]:
        """The reading of each column that has one. Columns that can be read in only one way speak for the others."""
        candidates = {name: found for name, texts in columns.items() if (found := self.readings(texts))}
        evident = {way for found in candidates.values() if len(found) == 1 for way in found}
        way = named or (min(evident) if len(evident) == 1 else usual)
        settled = {}
        for name, found in candidates.items():
            first, *others = found.values()
            if way in found:
                settled[name] = found[way]
            elif not named and all(other == first for other in others):
                settled[name] = first
            elif not named:
                raise self._ambiguous(name, columns[name], first, others[0])
        return settled

    def _ambiguous(self, name: str, texts: Texts, one: Reading, other: Reading) -> Invalid:
        text = next(text for text in texts if one[text] != other[text])
        return Invalid(
            f"Row {texts[text]}: {text!r} in {name!r} is {one[text]} with {self.option}={self.ways[0]}, and "
            f"{other[text]} with {self.option}={self.ways[1]}. Say which, or keep every cell as it is with types=text."
        )


_NUMBERS = _Convention("decimal", MARKS, number_in)


def typed_columns(
    columns: dict[str, Texts], *, keys: Sequence[str], separator: str, decimal: str | None, dates: str | None
) -> dict[str, Reading]:
    """What each text of each column stands for. A key stays as it is spelled, unless that is a plain whole number."""
    free = {name: texts for name, texts in columns.items() if name not in keys or all(map(str.isdecimal, texts))}
    figures = {name: found for name, texts in free.items() if (found := _figures(texts))}
    figures = {name: texts for name, texts in figures.items() if not must_stay_text(name, texts)}
    typed = _NUMBERS.settle(figures, decimal, usual="point" if separator == "," else None)
    as_dates = _Convention("dates", ORDERS, partial(iso_date, also_with_dots=dates is not None))
    for name, reading in as_dates.settle({name: figures[name] for name in figures if name not in typed}, dates).items():
        typed[name] = reading
        if text := next((text for text in reading if reading[text] != text), None):
            warn(f"Wrote the dates in {name!r} as ISO 8601: {text!r} is {reading[text]}.")
    for name, texts in free.items():
        if all(text.lower() in _BOOLEANS for text in texts):
            typed[name] = {text: _BOOLEANS[text.lower()] for text in texts}
    return {name: {text: unguarded(text) for text in texts} | typed.get(name, {}) for name, texts in columns.items()}


def _figures(texts: Texts) -> Texts:
    """The cells that may be numbers or dates. An n/a or a few words among them stay text, and do not hold them back."""
    figures = {text: row for text, row in texts.items() if any(map(str.isdecimal, text))}
    words = sum(text not in figures and not is_placeholder(text) for text in texts)
    return figures if len(figures) > words else {}
