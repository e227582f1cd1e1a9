"""When an event takes place, and the range that a reading tool covers."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from typing import Self

from mac_agent import dates
from mac_agent.dates import DAY, When
from mac_protocol.errors import Invalid

MAX_EVENT_DAYS = 14
MAX_LIST_DAYS = 366
MAX_SCAN_DAYS = 55_000
DEFAULT_DAYS_AHEAD = 30
SECOND = timedelta(seconds=1)


@dataclass(frozen=True)
class Period:
    """From `start` up to but not including `end`, both on the Mac's wall clock with a fixed offset."""

    start: datetime
    end: datetime
    all_day: bool = False

    @classmethod
    def of_days(cls, first: date, last: date, zone: tzinfo | None) -> Self:
        return cls(dates.at(first, zone), dates.at(last + DAY, zone), all_day=True)

    @property
    def last_day(self) -> date:
        return max(self.end - SECOND, self.start).date()

    @property
    def days(self) -> int:
        return (self.last_day - self.start.date()).days + 1

    def touches(self, window: "Period") -> bool:
        """An event that ends as the window opens is outside it; one of no length at that moment is inside."""
        return self.start < window.end and (self.end > window.start or self.start >= window.start)

    def arguments(self) -> dict[str, str]:
        """As `start` and `end` are given to a tool."""
        if self.all_day:
            return {"start": self.start.date().isoformat(), "end": self.last_day.isoformat()}
        return {"start": self.start.isoformat(timespec="seconds"), "end": self.end.isoformat(timespec="seconds")}

    def __str__(self) -> str:
        first = dates.show_day(self.start.date())
        if self.all_day:
            several = f"{first} to {dates.show_day(self.last_day)}, all day ({self.days} days)"
            return several if self.days > 1 else f"{first}, all day"
        end_day = "" if self.end.date() == self.start.date() else f"{dates.show_day(self.end.date())} "
        return f"{first} {self.start:%H:%M} to {end_day}{self.end:%H:%M}"


def editable(moment: datetime, zone: tzinfo | None) -> str:
    """A time for a card. It has an offset only in the hour that the clocks repeat, so that edits are local times."""
    plain = dates.at(moment.date(), zone, moment.time()) == moment
    return (moment.replace(tzinfo=None) if plain else moment).isoformat(timespec="minutes")


def event_period(start: When, end: When, all_day: bool | None, zone: tzinfo | None) -> Period:
    if all_day is None and start.has_time != end.has_time:
        raise Invalid("start and end must both have a time, or both be days for an all-day event.")
    if all_day or (all_day is None and not start.has_time):
        if start.has_time or end.has_time:
            raise Invalid("An all-day event takes whole days: start is its first day and end its last, with no time.")
        if end.last_day < start.first_day:
            raise Invalid("end, the last day, is before start.")
        return Period.of_days(start.first_day, end.last_day, zone)
    if not (start.has_time and end.has_time):
        raise Invalid("start and end each need a time, unless all_day is true.")
    if end.start <= start.start:
        raise Invalid("end must be after start.")
    return Period(start.start, end.start)


def within_limit(period: Period, zone: tzinfo | None) -> Period:
    if period.end > dates.add_days(period.start, MAX_EVENT_DAYS, zone):
        raise Invalid(f"An event may last at most {MAX_EVENT_DAYS} days.")
    return period


def window(first: str | None, last: str | None, now: datetime, max_days: int) -> Period:
    """The range asked for. It opens now and lasts thirty days, unless told otherwise."""
    lower, upper = dates.bounds(first, last, now)
    start = lower.start if lower else dates.local(now, now.tzinfo)
    end = upper.end if upper else dates.add_days(start, DEFAULT_DAYS_AHEAD, now.tzinfo)
    if end < start:
        raise Invalid(f"to ({last}) is in the past, and from is now unless it is given.")
    if end > dates.add_days(start, max_days, now.tzinfo):
        raise Invalid(f"The range may cover at most {max_days:,} days. Ask for it in parts.")
    return Period(start, end)


def show_window(period: Period, zone: tzinfo | None) -> str:
    return f"from {dates.show(period.start, zone)} to {dates.show(period.end, zone)} ({zone})"
