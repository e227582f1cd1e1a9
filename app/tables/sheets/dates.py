"""Columns of dates in a text file, turned into ISO 8601 so that they sort and filter as dates."""

import re
from datetime import date, time
from typing import Literal

Order = Literal["dmy", "mdy"]
ORDERS: tuple[Order, Order] = ("dmy", "mdy")

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:size]: str(n) for n, name in enumerate(_MONTHS.split(), 1) for size in (3, 4, len(name))}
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


def iso_date(text: str, order: Order, *, also_with_dots: bool = False) -> str | None:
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
    return written if int(parts["year"]) in _YEARS else None


def _time(parts: dict[str, str]) -> str:
    if not parts["hour"]:
        return ""
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    return f"T{time(hour, int(parts['minute']), int(parts['second'] or 0))}"
