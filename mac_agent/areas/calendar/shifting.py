"""Works out an event's new time from what a caller gives."""

from datetime import datetime, tzinfo

from mac_agent import dates
from mac_agent.areas.calendar import times
from mac_agent.areas.calendar.events import Event
from mac_agent.areas.calendar.times import Period
from mac_agent.dates import DAY
from mac_protocol.errors import Invalid


def new_period(old: Period, first: str, last: str | None, all_day: bool | None, now: datetime) -> Period:
    zone, start = now.tzinfo, dates.parse(first, now, "start")
    if last:
        period = times.event_period(start, dates.parse(last, now, "end"), all_day, zone)
        # The limit is for lengths that a caller chooses; a longer event can still be moved as it is.
        same_length = period.days == old.days if period.all_day else period.end - period.start == old.end - old.start
        return period if same_length else times.within_limit(period, zone)
    if not start.has_time and start.first_day != start.last_day:
        raise Invalid("start must be one day, or a day and time.")
    if all_day or (old.all_day and all_day is None and not start.has_time):
        first_day = times.event_period(start, start, True, zone).start.date()
        return Period.of_days(first_day, first_day + (old.days - 1) * DAY, zone)
    if old.all_day:
        raise Invalid("To turn an all-day event into a timed one, give both start and end with a time.")
    return _lasting(old, start.start if start.has_time else dates.at(start.first_day, zone, old.start.time()), zone)


def for_series(anchor: Event, named: Event, new: Period, zone: tzinfo) -> Period:
    """The time of the occurrence where a change begins, moved on the wall clock as the named one is."""
    if anchor.detached or named.detached:
        raise Invalid(
            "This occurrence, or the first of its series, was changed on its own, so the series cannot be shifted from "
            "it. Name an occurrence that is still at the usual time, with span=future."
        )
    old = named.period
    shift = new.start.replace(tzinfo=None) - old.start.replace(tzinfo=None)
    begins = anchor.period.start.replace(tzinfo=None) + shift
    if (rule := anchor.rule) and new.start.date() != old.start.date():
        by_date = rule.frequency in ("monthly", "yearly")
        if rule.fixed_days or (by_date and begins.day != new.start.day):
            raise Invalid(
                f"This series repeats {rule}, and its occurrences would not follow to that day. "
                "Change only the time of day, reschedule one occurrence, or delete it and create a new series."
            )
    if new.all_day:
        return Period.of_days(begins.date(), begins.date() + (new.days - 1) * DAY, zone)
    return _lasting(new, dates.at(begins.date(), zone, begins.time()), zone)


def _lasting(model: Period, start: datetime, zone: tzinfo | None) -> Period:
    return Period(start, dates.local(start + (model.end - model.start), zone))
