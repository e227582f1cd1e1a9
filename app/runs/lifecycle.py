"""A run opens, stays alive, falls silent or closes. The caller holds the agent's row for each of these."""

from datetime import datetime, timedelta

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.schedule import note_run_started
from app.agents.service import change_agent, get_agent
from app.core.arguments.fields import one_line
from app.core.background.sweeps import sweep
from app.core.ids import new_id
from app.core.principal import ORBIT, Principal
from app.core.runtime import Runtime
from app.core.storage.prepared import insert_now, update_now
from app.core.storage.session import Session
from app.events import (
    Logged,
    RunClosed,
    RunEvent,
    RunOpened,
    RunReopened,
    RunWentSilent,
    publish,
)
from app.inbox.problems import clear_problems, raise_problem, standing_problems
from app.inbox.service import NewItem, short_title
from app.runs.choosing import old_name
from app.runs.interactive import is_interactive
from app.runs.models import PING, Run


def open_run(
    session: Session,
    by: Principal,
    agent: Agent,
    project: str,
    run_id: str | None,
    task: str | None,
    surface: str | None,
    started_at: datetime | None = None,
    ended_at: datetime | None = None,
) -> Run:
    """The two times are for a run that is reported late, and are not in the future."""
    key, started_at = new_id("run"), started_at or ended_at or session.now
    ended_at = ended_at and max(ended_at, started_at)
    run = Run(
        id=key,
        run_id=run_id or key,
        agent_id=agent.id,
        opened_as=old_name(by, agent.id),
        project=project,
        surface=surface or agent.surface,
        task=task,
        status="running",
        started_at=started_at,
        reported_end=ended_at,
        last_call_at=ended_at or session.now,
        deadline_at=_deadline(session, agent),
    )
    insert_now(session, run)
    if agent.archived and not ended_at:
        # An agent that is working must not be hidden from its owner.
        change_agent(session, ORBIT, agent, {"archived": False})
    # Its other runs would inherit it, and be taken for pings.
    if surface not in (None, PING) and not agent.surface:
        agent.surface = surface
    note_run_started(session, agent, started_at)
    publish(session, _about(run, RunOpened, by, f"Started: {task}" if task else "Started a run"))
    return run


def keep_alive(
    session: Session, by: Principal, agent: Agent, run: Run, *, named: bool, called_at: datetime | None = None
) -> None:
    """A call in a run moves its deadline, and reopens it if it had fallen silent. `named`: the call gave the run_id."""
    if run.closed:
        return
    # Otherwise a paused job that ignores `paused` could go on for ever in a run that an earlier start left open.
    if agent.paused and not (named and run.status_at(session.now) == "running"):
        return
    called_at = run.reported_end or max(run.last_call_at, called_at or session.now)
    update_now(session, run, last_call_at=called_at, deadline_at=_deadline(session, agent))
    if named and run.guessed_close:
        # It is still at work, so the close that went to a newer run was not its own.
        update_now(session, run, guessed_close=None)
    if run.status == "incomplete":
        update_now(session, run, status="running", ended_at=None)
        publish(session, _about(run, RunReopened, by, "A silent run is back"))
        if any(item.subject_id == run.id for item in standing_problems(session, agent.id)):
            clear_problems(session, agent.id, ["incomplete_run"])


def _deadline(session: Session, agent: Agent) -> datetime:
    return session.now + timedelta(seconds=agent.timeout_seconds)


def close_run(
    session: Session,
    by: Principal,
    agent: Agent,
    run: Run,
    *,
    failed: bool,
    summary: str | None = None,
    alert: bool = True,
) -> None:
    """`alert=False` is for a failure that the owner has caused, or is told of in another way."""
    status, summary = "failed" if failed else "completed", summary or run.summary
    ended_at = run.reported_end or session.now
    update_now(session, run, status=status, summary=summary, ended_at=ended_at, last_call_at=ended_at)
    outcome = "Failed" if failed else "Finished"
    text = f"{outcome}: {run.summary}" if run.summary else f"{outcome} a run"
    publish(session, _about(run, RunClosed, by, text, "error" if failed else "info"))
    since = _outcomes_since(session, run)
    silence = [] if "incomplete" in since else ["incomplete_run"]
    if not failed:
        clear_problems(session, agent.id, silence if "failed" in since else ["failed_run", *silence])
        return
    # A run that fell silent and then reports its failure has one problem, and has not recovered.
    clear_problems(session, agent.id, silence, notify=False)
    if alert and since.isdisjoint(("completed", "failed")):
        _raise_failure(session, agent, run, run.summary)


def _outcomes_since(session: Session, run: Run) -> set[str]:
    """Of the runs that ended after one that is reported late. They say how the agent is now."""
    if run.reported_end is None:
        return set()
    later = select(Run.status).where(Run.agent_id == run.agent_id, Run.ended_at > run.reported_end)
    return set(session.scalars(later.distinct()))


def log_second_summary(session: Session, by: Principal, run: Run, summary: str) -> None:
    publish(session, Logged(by, one_line(f"Closed again: {summary}"), None, run.agent_id, run.project, run.id))


def report_late_failure(session: Session, by: Principal, agent: Agent, run: Run, summary: str | None) -> None:
    """A run that closed as completed and then failed keeps its status, but the owner must hear of it."""
    text = f"Failed after it had closed: {summary}" if summary else "Failed after it had closed"
    publish(session, Logged(by, one_line(text), None, agent.id, run.project, run.id, "error"))
    _raise_failure(session, agent, run, summary)


def _raise_failure(session: Session, agent: Agent, run: Run, summary: str | None) -> None:
    if not agent.paused:
        title = short_title(f"{agent.id} failed: {summary}") if summary else f"A run of {agent.id} failed"
        raise_problem(session, NewItem("failed_run", run.id, title, agent_id=agent.id, project=run.project))


def mark_incomplete(session: Session, agent: Agent, run: Run) -> None:
    run.status, run.ended_at = "incomplete", run.deadline_at
    if is_interactive(run):
        publish(session, _about(run, RunWentSilent, ORBIT, "A session is idle"))
        return
    publish(session, _about(run, RunWentSilent, ORBIT, "A run went silent", "warning"))
    if not (agent.paused or agent.archived):
        item = NewItem("incomplete_run", run.id, f"A run of {agent.id} went silent", 1, agent.id, run.project)
        # With no schedule and nothing to wake it, it is most likely a chat that someone closed.
        raise_problem(session, item, notify=bool(agent.schedule or agent.wake_url or run.surface == PING))


def _about(run: Run, event: type[RunEvent], by: Principal, text: str, level: str = "info") -> RunEvent:
    return event(by, short_title(text), run.id, run.agent_id, run.project, run.id, level, status=run.status)


@sweep(seconds=2)
def mark_silent_runs(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        overdue = select(Run.id, Run.agent_id).where(Run.status == "running", Run.deadline_at <= session.now)
        silent = session.execute(overdue.order_by(Run.deadline_at)).all()
    for run_key, agent_id in silent:
        with runtime.database.write() as session:
            agent = get_agent(session, agent_id, hold=True)
            run = session.get_one(Run, run_key)
            if run.status == "running" and run.deadline_at <= session.now:
                mark_incomplete(session, agent, run)
