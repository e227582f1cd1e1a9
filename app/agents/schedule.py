"""When an agent is due. Cron is read as crontab reads it, in the agent's zone."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from app.agents.models import Agent
from app.core.storage.prepared import update_now
from app.core.storage.session import Session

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
_EARLIEST = timedelta(minutes=5)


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


def zone_of(session: Session, agent: Agent) -> ZoneInfo:
    return ZoneInfo(agent.timezone or session.settings.timezone)


def plan_from_now(session: Session, agent: Agent) -> None:
    """Forget what was due: for a new schedule, or an agent that was paused."""
    expected = agent.schedule and not agent.paused and not agent.archived
    agent.due_at = next_after(str(agent.schedule), zone_of(session, agent), session.now) if expected else None


def note_run_started(session: Session, agent: Agent, at: datetime) -> None:
    """A run that is reported late moves nothing back."""
    is_late = at < session.now
    if is_late and agent.last_run_at and agent.last_run_at > at:
        return
    update_now(session, agent, last_run_at=at)
    if agent.schedule and agent.due_at:
        due_at = _due_after_run(agent.schedule, zone_of(session, agent), at, agent.due_at)
        agent.due_at = max(due_at, agent.due_at) if is_late else due_at


def excuse_run(session: Session, agent: Agent) -> None:
    """It came on time and was turned away, so it has missed nothing."""
    if agent.schedule and agent.due_at:
        agent.due_at = _due_after_run(agent.schedule, zone_of(session, agent), session.now, agent.due_at)


def was_due_since(session: Session, agent: Agent, started_at: datetime) -> bool:
    """Whether another run should have begun by now, after one that began then."""
    if agent.schedule is None:
        return False
    due_at = _due_after_run(agent.schedule, zone_of(session, agent), started_at, started_at)
    return due_at + timedelta(seconds=agent.grace_seconds) < session.now


def _due_after_run(schedule: str, zone: ZoneInfo, started_at: datetime, due_at: datetime) -> datetime:
    """A run answers whatever was due by its start, and the next time too if it is only slightly early for it."""
    if interval_of(schedule):
        return next_after(schedule, zone, started_at)
    upcoming = due_at if due_at > started_at else next_after(schedule, zone, started_at)
    following = next_after(schedule, zone, upcoming)
    slightly_early = upcoming - started_at <= min(_EARLIEST, (following - upcoming) / 4)
    return following if slightly_early else upcoming


def next_run_at(session: Session, agent: Agent) -> datetime | None:
    if agent.schedule is None or agent.due_at is None or agent.due_at > session.now:
        return agent.due_at
    interval = interval_of(agent.schedule)
    if interval:
        return agent.due_at + interval * ((session.now - agent.due_at) // interval + 1)
    return next_after(agent.schedule, zone_of(session, agent), session.now)
