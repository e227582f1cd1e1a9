"""Telling the owner of scheduled runs that did not begin. The caller holds the agent's row."""

from datetime import datetime, timedelta

from sqlalchemy import delete

from app.agents.models import Agent
from app.agents.schedule import next_after, zone_of
from app.core.storage.session import Session
from app.inbox.problems import raise_problem
from app.inbox.service import NewItem
from app.supervision.models import Unanswered


def missed_time(agent: Agent, by: datetime) -> datetime | None:
    late = agent.due_at and agent.due_at + timedelta(seconds=agent.grace_seconds) < by
    return agent.due_at if late else None


def flag_missed(session: Session, agent: Agent, by: datetime) -> None:
    """Report each time whose grace was over by this moment."""
    zone, missed = zone_of(session, agent), []
    while due_at := missed_time(agent, by):
        missed.append(due_at)
        agent.due_at = next_after(str(agent.schedule), zone, due_at)
    if missed:
        _report(session, agent, missed[-1], len(missed))


def flag_unanswered(session: Session, agent: Agent) -> None:
    unanswered = unanswered_of(session, agent)
    if unanswered and unanswered.report_at and unanswered.report_at < session.now:
        note = ", and the one before" if unanswered.misses > 1 else ""
        _report(session, agent, unanswered.due_at, unanswered.misses, note)


def unanswered_of(session: Session, agent: Agent) -> Unanswered | None:
    unanswered = session.get(Unanswered, agent.id)
    if unanswered and (unanswered.last_run_at != agent.last_run_at or agent.due_at is None):
        forget_unanswered(session, agent)
        return None
    return unanswered


def forget_unanswered(session: Session, agent: Agent) -> None:
    session.execute(delete(Unanswered).filter_by(agent_id=agent.id))


def _report(session: Session, agent: Agent, due_at: datetime, times: int, note: str = "") -> None:
    title = f"{agent.id} missed its run of {due_at.astimezone(session.settings.zone):%a %d %b, %H:%M}{note}"
    item = NewItem("missed_run", agent.id, title, 1, agent.id, agent.project, True, {"due_at": due_at.isoformat()})
    raise_problem(session, item, times=times)
    forget_unanswered(session, agent)
