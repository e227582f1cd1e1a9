"""The clock, zones, and times as callers write them."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from orbit_formats.dates_relative import span_named

Clock = Callable[[], datetime]

# Wide enough for any real date, and far enough from the ends of `datetime` that no zone or interval overflows it.
_YEARS = range(1900, 9000)
_LONGEST_IN_WORDS = 100
_EXAMPLES = "2031-01-31, 2031-01-31T17:00:00+01:00, 7d, 36h, today, monday or last week"


def system_clock() -> datetime:
    return datetime.now(UTC)


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}


def known_zone(name: str) -> str:
    """The zone's proper name, whatever its letter case."""
    try:
        return _zones()[name.strip().lower().replace(" ", "_")]
    except KeyError:
        raise ValueError(f"{name[:60]!r} is not a time zone; use a name such as Europe/Berlin or UTC") from None


def moment(
    text: str, zone: ZoneInfo, *, end_of_day: bool = False, now: datetime | None = None, ahead: bool = False
) -> datetime:
    """Read an ISO 8601 time or day. With no offset it is in `zone`; a day is its first instant, or its last.

    Given `now`, it also reads `7d` or `monday`, which lie in the past unless `ahead` is set.
    """
    try:
        parsed = _iso(text.strip().upper(), end_of_day)
    except ValueError:
        try:
            if now is None or len(text) > _LONGEST_IN_WORDS:
                raise
            parsed = span_named(text, now.astimezone(zone), ahead=ahead)[end_of_day]
        except ValueError:
            raise ValueError(f"{text.strip()[:60]!r} is not a time; use {_EXAMPLES}") from None
    if parsed.year not in _YEARS:
        raise ValueError(f"the year must be from {_YEARS[0]} to {_YEARS[-1]}")
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)


def _iso(text: str, end_of_day: bool) -> datetime:
    if len(text) <= len("2031-01-31"):
        return datetime.combine(date.fromisoformat(text), time.max if end_of_day else time.min)
    return datetime.fromisoformat(text)
