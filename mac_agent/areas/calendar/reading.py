"""Reads events from EventKit into plain values."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta, tzinfo
from typing import Any
from urllib.parse import unquote

from mac_agent import dates, skipped
from mac_agent.areas.calendar.events import Attendee, Event, parse_id
from mac_agent.areas.calendar.recurrence import FREQUENCIES, Alarms, Rule
from mac_agent.areas.calendar.times import SECOND, Period
from mac_agent.context import Context
from mac_agent.macos import eventkit
from mac_agent.macos.frameworks import from_ns_date, load, ns_date
from mac_protocol.content import line
from mac_protocol.errors import NotFound, Stopped

# One query silently ends after four years.
SEGMENT = timedelta(days=1400)
_STATUSES = ("unknown", "pending", "accepted", "declined", "tentative", "delegated", "completed", "in process")


def between(
    context: Context, window: Period, calendars: Sequence[str] | None, fits: Callable[[str], bool] | None = None
) -> list[Event]:
    """The occurrences that touch the window, by start. `fits` is asked about title, location and notes together."""
    with eventkit.opened(context) as store:
        found = []
        for raw, _ in _occurrences(context, store, window, calendars):
            with skipped.if_bad("events"):
                if fits is None or fits(f"{raw.title() or ''}\n{raw.location() or ''}\n{raw.notes() or ''}"):
                    found.append(read(raw, context.zone))
    return sorted(found, key=lambda event: (event.period.start, not event.period.all_day, event.period.end, event.id))


def outline(context: Context, window: Period, calendars: Sequence[str] | None) -> list[tuple[str, str, Period]]:
    """Calendar, series and time of each occurrence, for counting decades without reading the rest."""
    with eventkit.opened(context) as store:
        return [
            (str(raw.calendar().calendarIdentifier()), series_of(str(raw.eventIdentifier())), period)
            for raw, period in _occurrences(context, store, window, calendars)
        ]


def by_id(context: Context, event_id: str) -> Event:
    with eventkit.opened(context) as store:
        return read(find(context, store, event_id), context.zone)


def series_of(identifier: str) -> str:
    """An occurrence that was changed on its own may have its original date added to the series' identifier."""
    return identifier.partition("/RID=")[0]


def find(context: Context, store: Any, event_id: str) -> Any:
    """The EKEvent. Asked by identifier, EventKit gives a series' first occurrence, so others are found by date."""
    identifier, start = parse_id(event_id)
    if start is None:
        found = store.eventWithIdentifier_(identifier)
    else:
        nearby = _occurrences(context, store, Period(start, start + SECOND), None)
        same = (
            raw for raw, period in nearby if raw.eventIdentifier() == identifier and abs(period.start - start) < SECOND
        )
        found = next(same, None)
    if found is None:
        raise NotFound("There is no event with this id. It may have been moved or deleted: list the events again.")
    return found


def _occurrences(
    context: Context, store: Any, window: Period, calendars: Sequence[str] | None
) -> Iterator[tuple[Any, Period]]:
    chosen, seen = eventkit.calendar_objects(store, calendars), set()

    def placed(raw: Any) -> tuple[Any, Period, tuple[object, ...]]:
        period = _period(raw, context.zone)
        return raw, period, (raw.calendar().calendarIdentifier(), raw.eventIdentifier(), period.start)

    # EventKit does not document how it treats the edges, so it is asked for a little more.
    start, last = window.start - SECOND, window.end + SECOND
    while start < last:
        if context.stop.is_set():
            raise Stopped("Reading the calendar was stopped.")
        end = min(start + SEGMENT, last)
        predicate = store.predicateForEventsWithStartDate_endDate_calendars_(ns_date(start), ns_date(end), chosen)
        for raw, period, occurrence in skipped.each("events", store.eventsMatchingPredicate_(predicate) or (), placed):
            if period.touches(window) and occurrence not in seen:
                seen.add(occurrence)
                yield raw, period
        start = end


def _moment(value: Any, zone: tzinfo) -> datetime:
    return dates.local(from_ns_date(value), zone)


def _period(raw: Any, zone: tzinfo) -> Period:
    start, end = _moment(raw.startDate(), zone), _moment(raw.endDate(), zone)
    if not raw.isAllDay():
        return Period(start, end)
    # All-day events end at 23:59:59 since macOS 13, and at the next midnight before that.
    return Period.of_days(start.date(), dates.local(max(end - SECOND, start), zone).date(), zone)


def read(raw: Any, zone: tzinfo) -> Event:
    kit, rules, alarms = load("EventKit"), raw.recurrenceRules() or (), raw.alarms() or ()
    return Event(
        identifier=str(raw.eventIdentifier()),
        item_ids=(str(raw.calendarItemIdentifier()), str(raw.calendarItemExternalIdentifier() or "")),
        calendar_id=str(raw.calendar().calendarIdentifier()),
        title=str(raw.title() or ""),
        period=_period(raw, zone),
        location=str(raw.location() or ""),
        notes=str(raw.notes() or ""),
        url=_address(raw),
        repeats=bool(rules or raw.isDetached()),
        detached=bool(raw.isDetached()),
        rule=_rule(rules[0], zone) if rules else None,
        alarms=Alarms(
            tuple(sorted(round(-each.relativeOffset() / 60) for each in alarms if each.absoluteDate() is None)),
            tuple(sorted(_moment(each.absoluteDate(), zone) for each in alarms if each.absoluteDate() is not None)),
        ),
        attendees=tuple(_attendee(each, raw.organizer()) for each in raw.attendees() or ()),
        canceled=raw.status() == kit.EKEventStatusCanceled,
        shown_as_free=raw.availability() == kit.EKEventAvailabilityFree,
        modified=0 if raw.lastModifiedDate() is None else raw.lastModifiedDate().timeIntervalSince1970(),
    )


def _address(raw: Any) -> str:
    return "" if raw is None or raw.URL() is None else str(raw.URL().absoluteString())


def _attendee(raw: Any, organizer: Any) -> Attendee:
    address = _address(raw)
    return Attendee(
        name=line(raw.name(), 80),
        email=line(unquote(address[7:]), 254) if address.lower().startswith("mailto:") else "",
        status=_STATUSES[raw.participantStatus()],
        is_owner=bool(raw.isCurrentUser()),
        is_organizer=bool(address) and address == _address(organizer),
    )


def _rule(raw: Any, zone: tzinfo) -> Rule:
    days, end, positions = raw.daysOfTheWeek() or (), raw.recurrenceEnd(), raw.setPositions() or ()
    return Rule(
        frequency=FREQUENCIES[raw.frequency()],
        interval=raw.interval(),
        weekdays=tuple(sorted((day.dayOfTheWeek() - 2) % 7 for day in days)),
        week=int(positions[0]) if positions else days[0].weekNumber() if days else 0,
        count=0 if end is None else end.occurrenceCount(),
        until=None if end is None or end.endDate() is None else _moment(end.endDate(), zone),
        fixed_days=bool(days or raw.daysOfTheMonth() or raw.daysOfTheYear()),
    )
