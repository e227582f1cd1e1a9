"""Date arguments, read on the Mac's clock and in its time zone.

`now` is always the current time with the Mac's zone (a ZoneInfo) attached. The moments returned here carry a fixed
offset instead: Python compares and subtracts two times of one ZoneInfo by their wall clock, which is an hour off
around a daylight-saving change.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from mac_protocol.errors import Invalid
from orbit_formats.dates import WEEKDAYS
from orbit_formats.dates_in_words import days_named, elapsed, split_time
from orbit_formats.dates_relative import span_named

DAY = timedelta(days=1)
YEARS = range(1800, 3000)
MAX_CHARACTERS = 100
HELP = (
    "A day (2026-10-05) or a day and time (2026-10-05T10:00), in the Mac's time zone unless it has an offset; "
    "or words such as 'tomorrow 9:00', 'friday', 'next week', '3 days ago'."
)
ISO_MOMENT = re.compile(r"\d{4}-?\d\d-?\d\d(T\d\d| \d\d:\d\d).*")


@dataclass(frozen=True)
class When:
    """One moment (`start == end`), or whole days from `start` up to but not including `end`."""

    start: datetime
    end: datetime

    @property
    def has_time(self) -> bool:
        return self.start == self.end

    @property
    def first_day(self) -> date:
        return self.start.date()

    @property
    def last_day(self) -> date:
        return self.first_day if self.has_time else self.end.date() - DAY

    @property
    def latest(self) -> datetime:
        """The last moment that belongs to it, for an inclusive upper bound."""
        return self.end if self.has_time else self.end - timedelta(microseconds=1)


def local(moment: datetime, zone: tzinfo | None) -> datetime:
    """The same moment on the zone's wall clock."""
    there = moment.astimezone(UTC).astimezone(zone)
    return there.replace(tzinfo=timezone(there.utcoffset() or timedelta()), fold=0)


def at(day: date, zone: tzinfo | None, clock: time = time.min) -> datetime:
    """A wall-clock time, by default the day's start. A skipped time moves forward; a repeated one is its first."""
    return local(datetime.combine(day, clock, zone), zone)


def add_days(moment: datetime, days: int, zone: tzinfo | None) -> datetime:
    """The same wall-clock time so many calendar days later."""
    here = local(moment, zone)
    return at(here.date() + days * DAY, zone, here.time())


def parse(text: str, now: datetime, argument: str = "date") -> When:
    """Reads one date argument; `argument` names it in the error. In `since` and `until`, `7d` and `monday` are past."""
    if len(text) <= MAX_CHARACTERS:
        with suppress(ValueError, OverflowError):
            read = _read_back if argument in ("since", "until") else _read
            when = read(" ".join(text.split()), now)
            if when.start.year in YEARS:
                return when
    raise Invalid(f"{argument}: {text[:MAX_CHARACTERS]!r} is not a date that can be read in only one way. {HELP}")


def bounds(
    first: str | None, last: str | None, now: datetime, arguments: tuple[str, str] = ("from", "to")
) -> tuple[When | None, When | None]:
    """Reads the two optional ends of a range, and refuses one that ends before it starts."""
    lower = parse(first, now, arguments[0]) if first else None
    upper = parse(last, now, arguments[1]) if last else None
    if lower and upper and upper.latest < lower.start:
        raise Invalid(f"{arguments[1]} ({last}) is earlier than {arguments[0]} ({first}).")
    return lower, upper


def show_day(day: date) -> str:
    """'Mon 2026-10-05', in English whatever the Mac's language."""
    return f"{WEEKDAYS[day.weekday()][:3].title()} {day.isoformat()}"


def show(moment: datetime, zone: tzinfo | None) -> str:
    """'Mon 2026-10-05 10:00' on the zone's wall clock."""
    here = local(moment, zone)
    return f"{show_day(here.date())} {here:%H:%M}"


def iso(moment: datetime, zone: tzinfo | None) -> str:
    return local(moment, zone).isoformat(timespec="seconds")


def _read_back(text: str, now: datetime) -> When:
    try:
        first, last = (local(each, now.tzinfo) for each in span_named(text, now))
    except ValueError:
        return _read(text, now)
    return When(first, first if first == last else at(last.date() + DAY, now.tzinfo))


def _read(text: str, now: datetime) -> When:
    zone, words = now.tzinfo, text.lower()
    moment = None
    if ISO_MOMENT.fullmatch(text.upper()) and not words.endswith("m"):
        written = datetime.fromisoformat(text.upper())
        moment = local(written if written.tzinfo else written.replace(tzinfo=zone), zone)
    elif (delta := elapsed(words)) is not None:
        moment = local(now.astimezone(UTC) + delta, zone)
    if moment:
        return When(moment, moment)
    words, clock = split_time(words)
    first, last = days_named(words or ("today" if clock is not None else ""), now.date())
    if clock is None:
        return When(at(first, zone), at(last + DAY, zone))
    if first != last:
        raise ValueError("a time needs a single day")
    return When(at(first, zone, clock), at(first, zone, clock))
