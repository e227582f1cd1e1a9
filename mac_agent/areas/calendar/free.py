"""Finds the gaps between events."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo

from pydantic import Field

from mac_agent import dates
from mac_agent.areas._listing import counted
from mac_agent.areas.calendar import reading, times
from mac_agent.areas.calendar.events import Event
from mac_agent.areas.calendar.look import Ahead
from mac_agent.areas.calendar.names import Directory
from mac_agent.areas.calendar.times import Period
from mac_agent.context import Context
from mac_agent.macos.eventkit import CALENDARS, Entity
from mac_agent.tools import tool
from mac_protocol.errors import Invalid
from mac_protocol.plans import Risk
from mac_protocol.results import Item, Result
from orbit_formats.dates_in_words import split_time

MINUTE = timedelta(minutes=1)


class FindFreeTime(Ahead):
    duration_minutes: int = Field(30, ge=1, le=1440, description="The shortest gap that counts.")
    day_start: str = Field("09:00", max_length=20, description="The earliest time of each day.")
    day_end: str = Field("18:00", max_length=20, description="The latest time of each day; 24:00 is midnight.")
    include_all_day: bool = Field(
        False, description="Let all-day events, such as a trip or a birthday, block their days."
    )
    limit: int = Field(10, ge=1, le=200)


def _clock(text: str, argument: str) -> time:
    with suppress(ValueError):
        rest, clock = split_time("00:00" if text.strip() == "24:00" else text.strip().lower())
        if clock is not None and not rest:
            return clock
    raise Invalid(f"{argument} must be a time of day, such as 09:00 or 6pm.")


def _blocks(event: Event, include_all_day: bool) -> bool:
    if event.canceled or event.declined:
        return False
    # Calendar marks every all-day event as free, so for those the caller decides.
    return include_all_day if event.period.all_day else not event.shown_as_free


def _open_hours(window: Period, opens: time, closes: time, zone: tzinfo) -> Iterator[Period]:
    for ordinal in range(window.start.toordinal(), window.end.toordinal() + 1):
        day = date.fromordinal(ordinal)
        end = dates.at(day + dates.DAY if closes == time.min else day, zone, closes)
        yield Period(max(dates.at(day, zone, opens), window.start), min(end, window.end))


def gaps(hours: Iterable[Period], busy: Iterable[Period], shortest: timedelta) -> Iterator[Period]:
    """What `busy` leaves of `hours`. Both come sorted by start."""
    waiting = deque(period for period in busy if period.end > period.start)
    busy_until: datetime | None = None
    for period in hours:
        busy_until = max(busy_until or period.start, period.start)
        while waiting and waiting[0].start < period.end:
            taken = waiting.popleft()
            if taken.start - busy_until >= shortest:
                yield Period(busy_until, taken.start)
            busy_until = max(busy_until, taken.end)
        if period.end - busy_until >= shortest:
            yield Period(busy_until, period.end)


@tool("calendar", Risk.READ, needs=[CALENDARS])
def find_free_time(context: Context, arguments: FindFreeTime) -> Result:
    """Lists the free stretches within each day's hours, over at most 366 days. Canceled and declined events, and those
    shown as free, block nothing. Time that has already passed is left out of a range that is under way."""
    opens, closes = _clock(arguments.day_start, "day_start"), _clock(arguments.day_end, "day_end")
    if time.min != closes <= opens:
        raise Invalid("day_end must be after day_start.")
    window = times.window(arguments.first, arguments.last, context.now, times.MAX_LIST_DAYS)
    now = dates.local(context.now, context.zone)
    if window.start <= now < window.end:
        window = Period(now + (now.replace(second=0, microsecond=0) - now) % MINUTE, window.end)
    events = reading.between(context, window, Directory(context, Entity.EVENT).ids(arguments.calendar))
    busy = (event.period for event in events if _blocks(event, arguments.include_all_day))
    found = list(gaps(_open_hours(window, opens, closes, context.zone), busy, arguments.duration_minutes * MINUTE))
    shown = [(gap, (gap.end - gap.start) // MINUTE) for gap in found[: arguments.limit]]
    lines = [
        f"{counted(len(found), 'free slot')} of at least {counted(arguments.duration_minutes, 'minute')} "
        f"{times.show_window(window, context.zone)}, between {opens:%H:%M} and {closes:%H:%M}.",
        *(f"- {gap} ({counted(minutes, 'minute')})" for gap, minutes in shown),
    ]
    if len(shown) < len(found):
        lines.append(f"[Showing {len(shown)} of {len(found)}. Raise limit or narrow the range.]")
    slots = [{**gap.arguments(), "minutes": minutes} for gap, minutes in shown]
    return Result(
        "\n".join(lines),
        {"slots": slots, "total": len(found), "truncated": len(shown) < len(found), "timezone": str(context.zone)},
        [Item("info", f"Free for {counted(minutes, 'minute')}", when=str(gap)) for gap, minutes in shown],
        disclosed={"free slots": len(shown)},
    )
