"""When an agent is due. Cron is read as crontab reads it, in the agent's zone."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from app.agents.models import Agent
from app.core.storage.prepared import update_now
from app.core.storage.session import Session
from orbit_client.schedules import interval_of
from orbit_client.schedules import next_after as next_after
from orbit_client.schedules import normal_schedule as normal_schedule

_EARLIEST = timedelta(minutes=5)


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
    due_at = agent.due_at
    if agent.schedule and due_at:
        following = _due_after_run(agent.schedule, zone_of(session, agent), at, due_at)
        due_at = max(following, due_at) if is_late else following
    update_now(session, agent, last_run_at=at, due_at=due_at)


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
