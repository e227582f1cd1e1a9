"""What runners and their runs' tokens follow."""

from datetime import timedelta

from sqlalchemy import bindparam, delete, select, update

from app.access.models import Key
from app.agents.models import Agent
from app.agents.schedule import excuse_run
from app.agents.service import get_agent
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.columns import UtcTime
from app.core.storage.models import FeedItem
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import (
    AgentChanged,
    AskEnded,
    KeyRevoked,
    MessageSent,
    Purged,
    RunClosed,
    RunCostReported,
    RunOpened,
    RunWentSilent,
    TaskChanged,
    TaskFinished,
    TaskReady,
)
from app.runners.models import TOPIC, Cause, Launch, Posting, Runner
from app.runners.queue import Queue
from app.runners.registry import plan_next, postings_for
from app.runs.models import Run

# Until then, a process that still uses one is told that it has ended, and is not taken for someone who guesses keys.
_TOKENS_KEPT = timedelta(days=7)
_END_TOKEN = Prepared(
    update(Key)
    .where(Key.run_key == bindparam("run"), Key.revoked_at.is_(None))
    .values(revoked_at=bindparam("now", type_=UtcTime))
    .returning(Key.id)
)


def wake_runners(session: Session, _event: TaskReady | TaskChanged | TaskFinished | MessageSent | AskEnded) -> None:
    session.signal(TOPIC)


def watch_cost(session: Session, reported: RunCostReported) -> None:
    if getattr(reported.by, "run_key", None):
        session.signal(TOPIC)


def end_token(session: Session, ended: RunClosed | RunWentSilent) -> None:
    if _END_TOKEN.rows(session, run=ended.run_key, now=session.now):
        session.signal(TOPIC)


def end_tokens_of_key(session: Session, revoked: KeyRevoked) -> None:
    runners = select(Runner.id).filter_by(key_id=revoked.subject_id)
    for run_key in session.scalars(
        select(Launch.run_key).filter_by(ended_at=None).where(Launch.runner_id.in_(runners))
    ):
        _END_TOKEN.rows(session, run=run_key, now=session.now)
    session.signal(TOPIC)


def follow_agent(session: Session, changed: AgentChanged) -> None:
    """What fell due or was asked for before a pause does not start when it ends."""
    if {"paused", "archived", "timezone"}.intersection(changed.fields):
        agent = session.get_one(Agent, changed.agent_id)
        for posting in postings_for(session, agent.id):
            plan_next(session, posting, agent)
            if agent.paused or agent.archived:
                posting.run_now_at = None
    session.signal(TOPIC)


def erase_work(session: Session, purged: Purged) -> None:
    """A task's runs are named after it, and its branch's name and diff may repeat its text."""
    runs = select(Launch.run_key).filter_by(thread=purged.subject_id)
    session.execute(update(Run).where(Run.id.in_(runs)).values(task=None))
    session.execute(delete(FeedItem).where(FeedItem.subject_id.in_(runs), FeedItem.kind == RunOpened.kind))
    session.execute(delete(Cause).filter_by(subject_id=purged.subject_id))
    session.execute(update(Launch).filter_by(thread=purged.subject_id).values(branch=None, session_id=None))
    session.signal(TOPIC)


@sweep(seconds=10)
def excuse_resting_agents(runtime: Runtime) -> None:
    """The owner has been told of the usage limit or the spent budget, so the runs that it holds up are not missed."""
    with runtime.database.read() as session:
        due = select(Posting).join(Agent, Agent.id == Posting.agent_id).where(Agent.due_at <= session.now)
        postings = session.scalars(due.where(Posting.schedule.is_not(None))).all()
        resting = {each.agent_id for each in postings if Queue.of(session, each).is_resting}
    for agent_id in resting:
        with runtime.database.write() as session:
            excuse_run(session, get_agent(session, agent_id, hold=True))


@sweep(seconds=3600)
def forget_run_tokens(runtime: Runtime) -> None:
    with runtime.database.write() as session:
        session.execute(delete(Key).where(Key.run_key.is_not(None), Key.revoked_at < session.now - _TOKENS_KEPT))
