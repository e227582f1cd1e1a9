"""Where a passage has a value: in one of its spellings, or in a looser wording that only may mean it."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from app.corrections.matching.mentions import Mention
from app.corrections.matching.numbers import DAYS_IN_WORDS, MONEY, UNITS, first_words
from app.corrections.matching.tokens import Token, neighbours
from app.corrections.matching.vocabulary import MONTHS, WEEKDAYS

_SETTING = re.compile(r"[\s\"']*[\w.-]+[\"']? ?[:=] ?[\"']?")
_VERSIONED = re.compile(r"([A-Z][\w.-]*) $")
_A_COMMON_YEAR = 2001
_DURATIONS = ("time", "months")
_MONTHLY = re.compile(r"\b(?:(?:a|per|each|every) month|monthly)\b", re.IGNORECASE)
# What makes "a week" a rate, as in "$35 a week" or "three visits a week".
_RATE = re.compile(r"(?:\d|\b(?:once|twice|times))\S* (?:\S+ )?$")
_SAID_AS = {
    ("15", "min"): "quarter of an hour|quarter-hour",
    ("30", "min"): "half-hour|half hour|half-hourly",
    ("1", "h"): "full hour|the hour|hour-long|hourly",
    ("1", "day"): "a day|a day's|full day",
    ("1", "week"): "a week|the week|week-long|weekly",
    ("2", "week"): "fortnight|fortnightly|biweekly|every other week",
    ("1", "month"): "a month|monthly",
    ("3", "month"): "a quarter|quarterly",
    ("6", "month"): "twice a year|half-yearly|half-year",
    ("1", "year"): "a year|yearly|annually",
    ("1", "kg"): "a kilo",
    ("1", "tonne"): "a tonne",
    ("25", "%"): "a quarter",
    ("50", "%"): "half",
    ("75", "%"): "three quarters|three-quarters",
    ("2", ""): "both|a pair",
    ("1", ""): "once|a single",
}


def is_in_another_unit(value: Token, mention: Mention, found: Token) -> bool:
    """A bare number has the unit of its column or setting, as in `lead_days`, or else that of the value."""
    if value.kind != "amount" or found.kind != "amount" or found.unit or not value.unit:
        return False
    before = found.sentence[: found.start]
    label = mention.column or (before if _SETTING.fullmatch(before) else "")
    alike = _DURATIONS if value.measure in _DURATIONS else (value.measure,)
    units = [each for each in re.findall(r"[a-z]{2,}", label.lower()) if each in UNITS and UNITS[each][0] in alike]
    return not value.says(replace(found, unit=units[-1] if units else value.unit))


def occurrences(value: list[Token], tokens: list[Token]) -> Iterator[Token]:
    """Any part of a name stands for it, unless that is part of another name. Other words must all be there."""
    keys = {each.key for each in value}
    if len(value) > 1 and all(each.text[0].isupper() for each in value):
        for token in tokens:
            if token.key in keys and token.text[0].isupper():
                beside = [b if a is token else a for a, b in neighbours(tokens) if token in (a, b)]
                own = [each for each in beside if each.key in keys]
                # A whole name is one occurrence.
                if own[0].start > token.start if own else not any(each.is_name for each in beside):
                    yield token
    elif len(value) == 1 or keys <= {each.key for each in tokens}:
        first = value[0]
        yield from (each for each in tokens if first.is_in(each) or _may_be(first, each))


def _may_be(value: Token, other: Token) -> bool:
    """A release of the version, as 8.1.29 is of 8.1, or a bare number that a column's unit could make the value."""
    if other.unit or not other.is_value:
        return False
    if value.unit:
        sizes = {size: unit for unit, (measure, size) in UNITS.items() if measure == value.measure}
        return other.kind == "amount" and any(value.says(replace(other, unit=each)) for each in sizes.values())
    name = _VERSIONED.search(value.sentence[: value.start])
    return name is not None and other.key.startswith(f"{value.key}.") and name[1].lower() in other.sentence.lower()


class LooseWordings:
    """Such as "end of June" for 30 June, 0.2 for 20%, or a surname after "Ms". Each is as often something else."""

    def __init__(self, value: list[Token]) -> None:
        self._value = value
        self.spellings = set(_wordings(value))
        choices = "|".join(map(re.escape, sorted(self.spellings, key=len, reverse=True))) or "(?!)"
        # A number may have its unit or a colon joined to it, as in "352pp" and "host:8443".
        self._pattern = re.compile(
            rf"(?<!\w)(?<!\d[.,:/])(?:{choices})(?:(?<=\.)\d[\d.]*\b|(?<=\d)(?![.,:/]?\d)|(?<!\.)\b)", re.IGNORECASE
        )

    def found_in(self, sentence: str) -> Iterator[Token]:
        first = self._value[0]
        for found in self._pattern.finditer(sentence):
            is_a_rate = first.measure in _DURATIONS and _RATE.search(sentence[: found.start()][-40:])
            if not (is_a_rate or (first.is_name and found[0].islower())):
                yield replace(first, start=found.start(), end=found.end(), sentence=sentence)


def _wordings(value: list[Token]) -> Iterator[str]:
    if len(value) != 1:
        yield from (each.text.lower() for each in value if each.is_name)
    elif (token := value[0]).kind == "amount":
        yield from _wordings_of_an_amount(token)
    elif token.kind == "date":
        for month, day in (map(int, each.split("-")) for each in token.key.split()):
            name = MONTHS[month - 1]
            yield from (f"{month}/{day}", f"{day}/{month}")
            if day == 1:
                yield from (f"{words} of {name}" for words in ("start", "first day", "beginning"))
            if day >= calendar.monthrange(_A_COMMON_YEAR, month)[1]:
                yield from (f"{words} of {name}" for words in ("end", "last day"))
    elif token.kind == "time" and token.key.endswith(":30"):
        yield from (f"half {word}" for word in first_words(Decimal(int(token.key[:2]) % 12 or 12)))
    elif (weekday := token.text.lower().removesuffix("s")) in WEEKDAYS:
        yield weekday[:3]


def _wordings_of_an_amount(token: Token) -> Iterator[str]:
    number = Decimal(token.key)
    for (key, unit), wordings in _SAID_AS.items():
        if bool(unit) == bool(token.unit) and token.says(replace(token, key=key, unit=unit)):
            yield from wordings.split("|")
    if token.measure == "%":
        yield from (f"{number / 100:f}", f"{number / 100:.{max(2, len(token.key))}f}")
    elif token.measure == "place":
        yield from (f"the {word}" for word, day in DAYS_IN_WORDS.items() if day == number)
    elif token.measure in MONEY and UNITS[token.unit][1] < 1:
        yield f"{number / 100:.2f}"
    elif token.measure in MONEY and _MONTHLY.search(token.sentence):
        yield from (f"{12 * number:{style}}" for style in ("f", ",f") if number >= 100)
    elif number >= 100 and not token.unit:
        yield token.key
    elif not token.unit and _VERSIONED.search(token.sentence[: token.start]):
        # A release of the version.
        yield f"{token.key}."
