"""Reads and writes reminders through EventKit."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from mac_agent import dates, skipped
from mac_agent.areas.reminders.reminders import PRIORITIES, Reminder, priority_name
from mac_agent.context import Context
from mac_agent.dates import DAY, When
from mac_agent.macos import eventkit
from mac_agent.macos.frameworks import from_ns_date, load, ns_date, wait_for
from mac_protocol.errors import NotFound, Unreadable

FETCH_SECONDS = 30


@dataclass(frozen=True)
class Values:
    """What to set. None leaves a value as it is."""

    list_id: str | None = None
    title: str | None = None
    notes: str | None = None
    due: When | None = None
    clear_due: bool = False
    priority: str | None = None
    completed: bool | None = None


def open_ones(context: Context, lists: Sequence[str] | None) -> list[Reminder]:
    with eventkit.opened(context) as store:
        where = store.predicateForIncompleteRemindersWithDueDateStarting_ending_calendars_
        return _fetch(context, store, where(None, None, eventkit.calendar_objects(store, lists)))


def completed_ones(context: Context, lists: Sequence[str] | None, since: datetime | None = None) -> list[Reminder]:
    with eventkit.opened(context) as store:
        where = store.predicateForCompletedRemindersWithCompletionDateStarting_ending_calendars_
        return _fetch(context, store, where(since and ns_date(since), None, eventkit.calendar_objects(store, lists)))


def by_id(context: Context, reminder_id: str) -> Reminder:
    with eventkit.opened(context) as store:
        return _read(_find(store, reminder_id), context.zone)


def save(context: Context, reminder_id: str | None, values: Values) -> Reminder:
    """Changes that reminder, or makes a new one."""
    with eventkit.opened(context) as store:
        raw = _find(store, reminder_id) if reminder_id else load("EventKit").EKReminder.reminderWithEventStore_(store)
        if values.list_id is not None:
            raw.setCalendar_(eventkit.calendar_object(store, values.list_id))
        priority = None if values.priority is None else PRIORITIES[values.priority]
        for value, setter in (
            (values.title, raw.setTitle_),
            (values.notes, raw.setNotes_),
            (priority, raw.setPriority_),
            (values.completed, raw.setCompleted_),
        ):
            if value is not None:
                setter(value)
        if values.due or values.clear_due:
            _set_due(raw, values.due, context.zone)
        eventkit.check(store.saveReminder_commit_error_(raw, True, None), "Reminders")
        return _read(raw, context.zone)


def remove(context: Context, reminder_id: str) -> None:
    with eventkit.opened(context) as store:
        eventkit.check(store.removeReminder_commit_error_(_find(store, reminder_id), True, None), "Reminders")


def _fetch(context: Context, store: Any, predicate: Any) -> list[Reminder]:
    (found,) = wait_for(
        partial(store.fetchRemindersMatchingPredicate_completion_, predicate), "Reminders", FETCH_SECONDS
    )
    if found is None:
        raise Unreadable("The reminders could not be read: EventKit gave no list.")
    return skipped.each("reminders", found, lambda raw: _read(raw, context.zone))


def _find(store: Any, reminder_id: str) -> Any:
    found = store.calendarItemWithIdentifier_(reminder_id)
    # Events are calendar items too, and a grant for reminders must not reach one.
    if found is None or not found.calendar().allowedEntityTypes() & load("EventKit").EKEntityMaskReminder:
        raise NotFound("There is no reminder with this id. It may have been deleted: list the reminders again.")
    return found


def _read(raw: Any, zone: ZoneInfo) -> Reminder:
    return Reminder(
        id=str(raw.calendarItemIdentifier()),
        list_id=str(raw.calendar().calendarIdentifier()),
        title=str(raw.title() or ""),
        notes=str(raw.notes() or ""),
        due=_due(raw.dueDateComponents(), zone),
        priority=priority_name(raw.priority()),
        completed=bool(raw.isCompleted()),
        completed_at=None if raw.completionDate() is None else from_ns_date(raw.completionDate()),
        repeats=bool(raw.hasRecurrenceRules()),
        modified=0 if raw.lastModifiedDate() is None else raw.lastModifiedDate().timeIntervalSince1970(),
    )


def _gregorian() -> Any:
    foundation = load("Foundation")
    return foundation.NSCalendar.calendarWithIdentifier_(foundation.NSCalendarIdentifierGregorian)


def _due(parts: Any, zone: ZoneInfo) -> When | None:
    unset = load("Foundation").NSDateComponentUndefined
    if parts is None or unset in (parts.year(), parts.month(), parts.day()):
        return None
    day = date(parts.year(), parts.month(), parts.day())
    if parts.hour() == unset:
        return When(dates.at(day, zone), dates.at(day + DAY, zone))
    if parts.timeZone() is None:
        moment = dates.at(day, zone, time(parts.hour(), 0 if parts.minute() == unset else parts.minute()))
    else:
        moment = dates.local(from_ns_date(_gregorian().dateFromComponents_(parts)), zone)
    return When(moment, moment)


def _components(due: When, zone: ZoneInfo) -> Any:
    foundation, start = load("Foundation"), due.start
    parts = foundation.NSDateComponents.alloc().init()
    parts.setCalendar_(_gregorian())
    parts.setYear_(start.year)
    parts.setMonth_(start.month)
    parts.setDay_(start.day)
    if due.has_time:
        parts.setHour_(start.hour)
        parts.setMinute_(start.minute)
        # A zone's name cannot tell the two passes of a repeated hour apart.
        if dates.at(start.date(), zone, start.time()) == start:
            parts.setTimeZone_(foundation.NSTimeZone.timeZoneWithName_(zone.key))
        else:
            offset = round(start.replace(tzinfo=UTC).timestamp() - start.timestamp())
            parts.setTimeZone_(foundation.NSTimeZone.timeZoneForSecondsFromGMT_(offset))
    return parts


def _set_due(raw: Any, due: When | None, zone: ZoneInfo) -> None:
    """A due time alerts only through an alarm of its own, which moves with it. Other alarms stay."""
    old = _due(raw.dueDateComponents(), zone)
    alarms = [
        alarm
        for alarm in raw.alarms() or ()
        if not (old and alarm.absoluteDate() is not None and from_ns_date(alarm.absoluteDate()) == old.start)
    ]
    if due and due.has_time:
        alarms.append(
            load("EventKit").EKAlarm.alarmWithAbsoluteDate_(ns_date(due.start.replace(second=0, microsecond=0)))
        )
    parts = due and _components(due, zone)
    # EventKit refuses a start after the due date.
    if raw.startDateComponents() is not None:
        raw.setStartDateComponents_(parts)
    raw.setDueDateComponents_(parts)
    raw.setAlarms_(alarms)
