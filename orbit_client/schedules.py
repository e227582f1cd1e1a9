"""Schedules, which the server and the runner read alike: cron as crontab reads it, or an interval."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

_EXAMPLES = "Use five-field cron such as '0 7 * * 1-5', a name such as @daily, or 'every 15m'"
_NAMED = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_EVERY = re.compile(r"@?every ?([0-9]{1,6})? ?(s|sec|second|m|min|minute|h|hr|hour|d|day|w|week)s?")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_WEEKDAYS = {name: number for number, name in enumerate("sun mon tue wed thu fri sat".split())}
_WEEKDAYS |= {str(number): number for number in range(8)}
_WEEKDAY_RANGE = re.compile(r"(\w+)-(\w+)(?:/(0*[1-9][0-9]*))?")
_LONGEST_INTERVAL = timedelta(days=366)


def normal_schedule(text: str) -> str:
    schedule = " ".join(text.lower().split())
    interval = interval_of(schedule)
    if interval is not None:
        if not timedelta(0) < interval <= _LONGEST_INTERVAL:
            raise ValueError(f"an interval must be above zero and at most a year. {_EXAMPLES}")
        return schedule
    try:
        # cronsim would read a sixth field as seconds, where crontab and Quartz each mean something else.
        if len(_NAMED.get(schedule, schedule).split()) != 5:
            raise CronSimError("not five fields")
        next_after(schedule, ZoneInfo("UTC"), datetime(2030, 1, 1, tzinfo=UTC))
    except (CronSimError, StopIteration, ValueError) as error:
        raise ValueError(f"{text[:60]!r} is not a schedule ({str(error) or 'never due'}). {_EXAMPLES}") from None
    return schedule


def interval_of(schedule: str) -> timedelta | None:
    match = _EVERY.fullmatch(schedule)
    return timedelta(seconds=int(match[1] or 1) * _UNIT_SECONDS[match[2][0]]) if match else None


def next_after(schedule: str, zone: ZoneInfo, after: datetime) -> datetime:
    if interval := interval_of(schedule):
        return after + interval
    times = (time.astimezone(UTC) for time in CronSim(_for_cronsim(schedule), after.astimezone(zone)))
    # In the hour that autumn repeats, cronsim can answer with the first pass, which is already over.
    return next(time for time in times if time > after)


def _for_cronsim(schedule: str) -> str:
    *others, weekdays = _NAMED.get(schedule, schedule).split()
    return " ".join([*others, ",".join(map(_unwrapped, weekdays.split(",")))])


def _unwrapped(weekdays: str) -> str:
    """cronsim refuses a range that runs over the end of its week, such as `fri-sun`, so that becomes a list."""
    match = _WEEKDAY_RANGE.fullmatch(weekdays)
    first, last = (_WEEKDAYS.get(match[1]), _WEEKDAYS.get(match[2])) if match else (None, None)
    if not match or first is None or last is None or first <= last:
        return weekdays
    return ",".join(str(day % 7) for day in range(first, last + 8, int(match[3] or 1)))
