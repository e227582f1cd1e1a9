"""What a ping does: it opens a run, closes one, or only logs its body."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import bindparam, delete, select

from app.access.service import hash_secret
from app.agents.models import Agent
from app.agents.schedule import note_run_started
from app.agents.service import resume_in_a_new_month
from app.core.errors import NotFound
from app.core.principal import AgentPrincipal
from app.core.storage.prepared import Prepared, inserting
from app.core.storage.session import Session
from app.events import Logged, publish
from app.inbox.service import short_title
from app.pings.models import PingStart, PingUrl
from app.projects.service import GENERAL, ensure_project
from app.runs.choosing import named_run
from app.runs.lifecycle import close_run, open_run
from app.runs.models import PING, Run

# As in Healthchecks, an end that comes later than this has nothing to do with the start.
_LONGEST_RUN = timedelta(hours=72)
_RETRY_WINDOW = timedelta(minutes=2)

_HOLD_AGENT = Prepared(
    select(Agent)
    .where(Agent.id == PingUrl.agent_id, PingUrl.secret_hash == bindparam("hash"), PingUrl.revoked_at.is_(None))
    .with_for_update(of=Agent)
)
_THIS_START = (PingStart.agent_id == bindparam("agent"), PingStart.rid == bindparam("rid"))
_STARTED = Prepared(select(Run).where(Run.id == PingStart.run_key, *_THIS_START))
_FORGET_START = Prepared(delete(PingStart).where(*_THIS_START))


@dataclass(frozen=True)
class Ping:
    secret: str
    signal: Literal["success", "fail", "start", "log"]
    exit_status: int | None
    rid: str
    body: str


def record_ping(session: Session, ping: Ping) -> None:
    if not (agents := _HOLD_AGENT.objects(session, Agent, hash=hash_secret(ping.secret))):
        raise NotFound("There is no such ping URL. It may have been replaced.")
    agent = agents[0]
    resume_in_a_new_month(session, agent)
    by = AgentPrincipal(PING, role="agent", agent_id=agent.id)
    run = _run_under_way(session, agent, ping)
    if run is None and ping.signal != "log":
        namesake = named_run(session, by, agent.id, ping.rid) if ping.rid else None
        if agent.paused or (namesake and _repeats_end(session, namesake, ping)):
            return
        project = ensure_project(session, by, agent.project or GENERAL)
        run = open_run(session, by, agent, project, None if namesake else ping.rid, None, PING)
        if ping.signal == "start":
            inserting(PingStart).rows(session, agent_id=agent.id, rid=ping.rid, run_key=run.id)
    elif run and ping.signal == "start":
        # A retry, or jobs that overlap. The deadline stays, so that a job which starts and never ends is noticed.
        note_run_started(session, agent, session.now)
        publish(session, Logged(by, "Started again before it had ended", None, agent.id, run.project, run.id))
    if ping.body:
        project, run_key = (run.project, run.id) if run else (agent.project or GENERAL, None)
        level = "error" if ping.signal == "fail" else "info"
        publish(session, Logged(by, ping.body, None, agent.id, project, run_key, level))
    if run and ping.signal in ("success", "fail"):
        close_run(session, by, agent, run, failed=ping.signal == "fail", summary=_summary(ping))


def _run_under_way(session: Session, agent: Agent, ping: Ping) -> Run | None:
    """The run that this job's start opened. The start is forgotten once nothing more can belong to it."""
    if not (runs := _STARTED.objects(session, Run, agent=agent.id, rid=ping.rid)):
        return None
    run = runs[0]
    may_end_late = ping.signal != "start" and not run.closed and session.now - run.started_at < _LONGEST_RUN
    goes_on = run.status_at(session.now) == "running" or may_end_late
    if not goes_on or ping.signal in ("success", "fail"):
        _FORGET_START.rows(session, agent=agent.id, rid=ping.rid)
    return run if goes_on else None


def _repeats_end(session: Session, run: Run, ping: Ping) -> bool:
    """`curl --retry` sends an end again if the answer was lost."""
    status = {"success": "completed", "fail": "failed"}.get(ping.signal)
    same = (run.status, run.summary) == (status, _summary(ping))
    # A job that sends only ends, always with one rid, must still have each of them count.
    return bool(same and run.ended_at and run.started_at < run.ended_at and session.now - run.ended_at < _RETRY_WINDOW)


def _summary(ping: Ping) -> str | None:
    status = f"Exit status {ping.exit_status}" if ping.exit_status else ""
    return short_title(": ".join(filter(None, [status, ping.body.rpartition("\n")[2]]))) or None
