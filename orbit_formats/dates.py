"""Dates written with their year, such as 14.03.2031 or March 14, 2031, turned into ISO 8601.

The forms are listed here because dateutil's parser guesses: to it, "1.2.24" and "10 10 10 2026" are dates.
"""

import re
from datetime import date, time
from typing import Literal

Order = Literal["dmy", "mdy"]
ORDERS: tuple[Order, Order] = ("dmy", "mdy")

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_MONTHS = "january february march april may june july august september october november december".split()
_MONTH_NUMBERS = {name[:size]: str(n) for n, name in enumerate(_MONTHS, 1) for size in range(3, 10)}
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = r"(?:,?[ T](?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?)?"
# A year needs its four digits: 1.2.24 may well be a version.
_FORMS = [
    re.compile(form + _TIME, re.ASCII | re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d\d?)(?P=by)(?P<day>\d\d?)",
        r"(?P<first>\d\d?)(?P<by>[-/.])(?P<next>\d\d?)(?P=by)(?P<year>\d{4})",
        rf"{_DAY}\.?[- ](?P<name>[a-z]+)\.?,?[- ](?P<year>\d{{4}})",
        rf"(?P<name>[a-z]+)\.? {_DAY},? (?P<year>\d{{4}})",
    )
]
_YEARS = range(1800, 2400)


def iso_date(text: str, order: Order, *, also_with_dots: bool = False, years: range = _YEARS) -> str | None:
    """`order` says whether 01/02/2031 starts with the day or the month. None for what is no date."""
    if not (match := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        return None
    parts = match.groupdict("")
    if "first" in parts:
        # Hardly anybody writes the month first with dots, so that has to be asked for.
        day_first = order == "dmy" or (parts["by"] == "." and not also_with_dots)
        day, month = (parts["first"], parts["next"]) if day_first else (parts["next"], parts["first"])
    else:
        day, month = parts["day"], parts.get("month") or _MONTH_NUMBERS.get(parts["name"].lower(), "0")
    try:
        written = date(int(parts["year"]), int(month), int(day)).isoformat() + _time(parts)
    except ValueError:
        return None
    return written if int(parts["year"]) in years else None


def weekday_named(word: str) -> int | None:
    """0 for 'mon' or 'monday'. It takes three letters or more."""
    return next((index for index, name in enumerate(WEEKDAYS) if len(word) >= 3 and name.startswith(word)), None)


def _time(parts: dict[str, str]) -> str:
    if not parts["hour"]:
        return ""
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    return f"T{time(hour, int(parts['minute']), int(parts['second'] or 0))}"
