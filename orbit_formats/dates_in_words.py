"""Days and times as people write them in English. Each function takes lower case and raises ValueError on nonsense."""

import re
from datetime import date, time, timedelta

from dateutil.relativedelta import relativedelta

from orbit_formats.dates import ORDERS, iso_date, weekday_named

NAMED_DAYS = {"day before yesterday": -2, "yesterday": -1, "today": 0, "tomorrow": 1, "day after tomorrow": 2}
STEPS = {"last": -1, "this": 0, "next": 1}
DISTANCE = re.compile(r"(?P<ahead>in )?(?P<count>\d+|an?) (?P<unit>minute|hour|day|week|month|year)s?(?P<ago> ago)?")
CLOCK = re.compile(r"(?:^|,? )(?:at )?(?:(noon)|(\d\d?)(?::(\d\d))? ?([ap]m)|(\d\d?):(\d\d))$")


def elapsed(words: str) -> timedelta | None:
    """'now', 'in 2 hours', '10 minutes ago': real time, which a daylight-saving change does not stretch."""
    count, unit = _distance(words)
    if unit in ("minute", "hour"):
        return timedelta(minutes=count * (60 if unit == "hour" else 1))
    return timedelta() if words == "now" else None


def split_time(words: str) -> tuple[str, time | None]:
    """Takes a trailing '9:30', 'at 3pm' or 'noon' off. A bare 'at 9' could be either half of the day."""
    match = CLOCK.search(words)
    if not match:
        return words, None
    noon, hour12, minute12, half, hour, minute = match.groups()
    if half and not 1 <= int(hour12) <= 12:
        raise ValueError("no such hour")
    if half:
        hour, minute = int(hour12) % 12 + (12 if half == "pm" else 0), minute12 or 0
    return words[: match.start()], time(12) if noon else time(int(hour), int(minute))


def days_named(words: str, today: date) -> tuple[date, date]:
    """The first and last day meant. Weeks run from Monday to Sunday."""
    words = words.removeprefix("on ").removeprefix("the ")
    if words in NAMED_DAYS:
        return _one(today + timedelta(NAMED_DAYS[words]))
    count, unit = _distance(words)
    if unit in ("day", "week", "month", "year"):
        return _one(today + relativedelta(**{f"{unit}s": count}))
    step, _, name = words.rpartition(" ")
    if (step in STEPS or not step) and (days := _period(name, STEPS.get(step, 0), today)):
        return days
    return _written(words)


def _distance(words: str) -> tuple[int, str]:
    match = DISTANCE.fullmatch(words)
    if not match or bool(match["ahead"]) == bool(match["ago"]):
        return 0, ""
    return (int(match["count"]) if match["count"].isdigit() else 1) * (-1 if match["ago"] else 1), match["unit"]


def _period(name: str, step: int, today: date) -> tuple[date, date] | None:
    if name in ("week", "weekend"):
        monday = today + timedelta(7 * step - today.weekday())
        return monday + timedelta(5 if name == "weekend" else 0), monday + timedelta(6)
    if name == "month":
        return _month(today + relativedelta(months=step))
    if name == "year":
        return date(today.year + step, 1, 1), date(today.year + step, 12, 31)
    if (weekday := weekday_named(name)) is None:
        return None
    # A bare weekday may be today; "next" and "last" are the nearest such day after and before today.
    ahead = (weekday - today.weekday()) % 7
    return _one(today + timedelta({-1: ahead - 7, 0: ahead, 1: ahead or 7}[step]))


def _written(words: str) -> tuple[date, date]:
    """A date with its year: '2026-10-05', 'Mon 2026-10-05', '5 Oct 2026', '25/12/2026', '2026-10', 'July 2025'."""
    parts = re.split(r"[ ,./-]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", words))
    if (weekday := weekday_named(parts[0])) is not None:
        parts = parts[1:]
    if len(parts) not in (2, 3):
        raise ValueError("not a date with a year")
    if whole_month := len(parts) == 2:
        parts = ["1", *sorted(parts, key=_is_year)]
    if year_first := _is_year(parts[0]):
        parts.reverse()
    # Dots mean that the day comes first. With slashes, only a number above 12 settles the order.
    between = " " if not "".join(parts).isdigit() else "." if whole_month or year_first or "." in words else "/"
    readings = [iso_date(between.join(parts), order, years=range(1, 10_000)) for order in ORDERS]
    if len(days := {date.fromisoformat(reading) for reading in readings if reading}) != 1:
        raise ValueError("not a date, or its day and month could be either way round")
    found = days.pop()
    if weekday not in (None, found.weekday()):
        raise ValueError("the weekday contradicts the date")
    return _month(found) if whole_month else _one(found)


def _is_year(part: str) -> bool:
    return len(part) == 4 and part.isdigit()


def _month(day: date) -> tuple[date, date]:
    return day.replace(day=1), day + relativedelta(day=31)


def _one(day: date) -> tuple[date, date]:
    return day, day
