"""Times that are counted from now: `7d`, `36h`, `yesterday`, `last week`, `monday 9:00`."""

import re
from datetime import UTC, date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta

from orbit_formats.dates import weekday_named
from orbit_formats.dates_in_words import days_named, elapsed, split_time

# The first and the last instant.
Span = tuple[datetime, datetime]

_SPELLINGS = {
    "seconds": "s sec secs second seconds",
    "minutes": "m min mins minute minutes",
    "hours": "h hr hrs hour hours",
    "days": "d day days",
    "weeks": "w wk wks week weeks",
    "months": "mo month months",
    "years": "y yr yrs year years",
}
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_LENGTH = re.compile(
    rf"(?:(?P<on>\+|in )|(?P<back>-|(?:the )?(?:last|past) ))?(?P<count>\d{{1,6}}) ?(?P<unit>{'|'.join(_UNITS)})"
    r"(?P<ago> ago)?"
)
_WHOLE_DAYS = re.compile(r"(in )?\d+ (day|week|month|year)s?(?(1)| ago)")


def span_named(words: str, now: datetime, *, ahead: bool = False) -> Span:
    """`now` carries the zone. A bare `7d` or `monday` looks back, or with `ahead` forward. Raises ValueError."""
    words = " ".join(words.lower().split())
    try:
        return _span(words, now, ahead)
    except OverflowError:
        raise ValueError("too far away") from None


def _span(words: str, now: datetime, ahead: bool) -> Span:
    if (length := _LENGTH.fullmatch(words)) and not _WHOLE_DAYS.fullmatch(words):
        forward = bool(length["on"]) or (ahead and not (length["back"] or length["ago"]))
        at = shifted(now, int(length["count"]) * (1 if forward else -1), length["unit"])
        return at, at
    if (delta := elapsed(words)) is not None:
        at = now.astimezone(UTC) + delta
        return at, at
    words, clock = split_time(words)
    if not ahead and (weekday := weekday_named(words.removeprefix("on "))) is not None:
        first = last = now.date() - timedelta((now.weekday() - weekday) % 7)
    else:
        first, last = days_named(words or ("today" if clock is not None else ""), now.date())
    if clock is None:
        return whole_days(first, last, now)
    if first != last:
        raise ValueError("a time needs a single day")
    at = datetime.combine(first, clock, now.tzinfo)
    return at, at


def shifted(now: datetime, count: int, unit: str) -> datetime:
    """Days and more keep the time of day. Hours and less are real time, whatever the clocks do."""
    unit = _UNITS[unit]
    start = now.astimezone(UTC) if unit in ("seconds", "minutes", "hours") else now
    later: datetime = start + relativedelta(**{unit: count})
    return later


def whole_days(first: date, last: date, now: datetime) -> Span:
    return datetime.combine(first, time.min, now.tzinfo), datetime.combine(last, time.max, now.tzinfo)
