"""Waking an agent whose ask has ended."""

from app.agents.models import Agent
from app.asks.answers import undelivered
from app.asks.models import Ask
from app.core.storage.session import Session
from app.events import AskEnded, RunClosed, RunWentSilent
from app.notifications.payloads import AnswerWake
from app.runs.models import Run
from app.supervision.hops import MOST_HOPS, Cause, hops_of
from app.supervision.task_wakes import wakeable
from app.supervision.wake_listeners import stop_loop, wake_unless_waking


def wake_asker(session: Session, ended: AskEnded) -> None:
    """A run that is still open may be waiting for the answer. A second one beside it could act on the same yes."""
    ask = session.get_one(Ask, ended.subject_id)
    run = session.get(Run, ask.run_key) if ask.run_key else None
    if ask.resume_url or (run and run.status == "running"):
        return
    if agent := wakeable(session, f"agent:{ask.agent_id}"):
        _wake_for(session, agent, ask)


def wake_for_missed_answer(session: Session, ended: RunClosed | RunWentSilent) -> None:
    """The ask ended while its run was open, and that run did not look again."""
    if agent := wakeable(session, f"agent:{ended.agent_id}"):
        for ask in session.scalars(undelivered(agent.id).filter_by(run_key=ended.run_key).limit(1)).all():
            _wake_for(session, agent, ask)


def _wake_for(session: Session, agent: Agent, ask: Ask) -> None:
    # Without the owner's hand in it, an agent that asks anew at each expiry would wake itself for ever.
    hops = 0 if ask.status == "answered" else hops_of(session, Cause(agent.id, ask.run_key))
    payload = AnswerWake(agent_id=agent.id, reason="answer", hops=hops, ask_id=ask.id, project=ask.project)
    wake = wake_unless_waking(session, agent, ask.id, dict(payload))
    if wake and hops > MOST_HOPS:
        stop_loop(session, wake, agent.id, "an ask", {"ask_id": ask.id})
