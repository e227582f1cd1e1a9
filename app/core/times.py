"""The clock, zones, and times as callers write them."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

Clock = Callable[[], datetime]

# Wide enough for any real date, and far enough from the ends of `datetime` that no zone or interval overflows it.
_YEARS = range(1900, 9000)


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


def moment(text: str, zone: ZoneInfo, *, end_of_day: bool = False) -> datetime:
    """Read an ISO 8601 time or day. With no offset it is in `zone`; a day is its first instant, or its last."""
    text = text.strip()
    try:
        if len(text) <= len("2031-01-31"):
            parsed = datetime.combine(date.fromisoformat(text.upper()), time.max if end_of_day else time.min)
        else:
            parsed = datetime.fromisoformat(text.upper())
    except ValueError:
        raise ValueError(f"{text[:60]!r} is not a time; use 2031-01-31 or 2031-01-31T17:00:00+01:00") from None
    if parsed.year not in _YEARS:
        raise ValueError(f"the year must be from {_YEARS[0]} to {_YEARS[-1]}")
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=zone)).astimezone(UTC)
