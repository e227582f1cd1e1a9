"""What agents owe once Orbit is back from being down or asleep. Graces and time-outs stand still while it is away."""

from datetime import datetime, timedelta

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.schedule import next_after, plan_from_now, zone_of
from app.agents.service import get_agent
from app.core.storage.session import Session
from app.events import OrbitResumed
from app.runs.models import Run
from app.supervision.missed import flag_missed, unanswered_of
from app.supervision.models import Unanswered

# A job that cron starts as the lid closes has no time to call.
_FALLING_ASLEEP = timedelta(seconds=30)
# Two short wakes in one night do not show that an hourly job is dead. If its next time is this near, that time decides,
# until Orbit has been awake this long since the first miss.
_PATIENCE = timedelta(hours=6)
# An agent on another machine went on calling in vain. It gets this long, or its time-out, to call again.
_TIME_TO_CALL_AGAIN = timedelta(minutes=30)


def account_for_absence(session: Session, resumed: OrbitResumed) -> None:
    since = datetime.fromisoformat(resumed.since)
    running = select(Run.agent_id).where(Run.status == "running")
    watched = select(Agent.id).where(Agent.due_at.is_not(None) | Agent.id.in_(running)).order_by(Agent.id)
    for agent_id in session.scalars(watched).all():
        agent = get_agent(session, agent_id, hold=True)
        _extend_open_runs(session, agent, since)
        if agent.due_at:
            _settle_schedule(session, agent, since)


def _extend_open_runs(session: Session, agent: Agent, since: datetime) -> None:
    away, timeout = session.now - since, timedelta(seconds=agent.timeout_seconds)
    for run in session.scalars(select(Run).filter_by(agent_id=agent.id, status="running")):
        if run.deadline_at <= since:
            continue
        first_absence = run.deadline_at <= run.last_call_at + timeout
        # A call may have come in the moment between waking and this.
        run.deadline_at = min(run.deadline_at + away, session.now + timeout)
        if first_absence:
            run.deadline_at = max(run.deadline_at, session.now + min(timeout, _TIME_TO_CALL_AGAIN))


def _settle_schedule(session: Session, agent: Agent, since: datetime) -> None:
    away, grace = session.now - since, timedelta(seconds=agent.grace_seconds)
    set_back = away < timedelta(0)
    if not set_back:
        flag_missed(session, agent, since)
    unanswered = unanswered_of(session, agent)
    if unanswered:
        unanswered.report_at = unanswered.report_at and unanswered.report_at + away
        unanswered.patient_until = unanswered.patient_until and unanswered.patient_until + away
    if set_back:
        plan_from_now(session, agent)
        return
    # These fell due while Orbit was there, so they are still owed, with what was left of their grace.
    while agent.due_at and agent.due_at <= since - _FALLING_ASLEEP:
        unanswered = _count_miss(session, agent, unanswered, agent.due_at)
        unanswered.report_at, unanswered.patient_until = unanswered.report_at or agent.due_at + grace + away, None
        agent.due_at = next_after(str(agent.schedule), zone_of(session, agent), agent.due_at)
    if agent.due_at and agent.due_at <= session.now:
        if unanswered is None or unanswered.patient_until:
            unanswered = _count_miss(session, agent, unanswered, agent.due_at)
        plan_from_now(session, agent)
    if unanswered and unanswered.patient_until and unanswered.misses > 1:
        next_is_near = agent.due_at and agent.due_at <= session.now + _PATIENCE
        waiting = next_is_near and session.now < unanswered.patient_until
        # Even then it has its grace, in which launchd or anacron catches up.
        unanswered.report_at = None if waiting else unanswered.report_at or session.now + grace


def _count_miss(session: Session, agent: Agent, unanswered: Unanswered | None, due_at: datetime) -> Unanswered:
    if unanswered is None:
        unanswered = Unanswered(
            agent_id=agent.id, last_run_at=agent.last_run_at, misses=0, patient_until=session.now + _PATIENCE
        )
        session.add(unanswered)
    unanswered.due_at, unanswered.misses = due_at, unanswered.misses + 1
    return unanswered
