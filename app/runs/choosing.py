"""Finding the run that a call belongs to, with or without a run_id.

Orbit cannot see a process die. A run that opens, and then a second one, may be a crash and its restart, or two runs
side by side. The older one is known to be alive only once it has called again after the newer one began.
"""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, select

from app.agents.models import Agent
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, NotFound
from app.core.principal import AgentPrincipal, Principal
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.runs.models import Run

_MOST_LISTED = 20
# For this long after a run fell silent, a call may still be a slow step of it.
_MAY_COME_BACK = timedelta(hours=24)

_NAMED = Prepared(select(Run).where(Run.agent_id == bindparam("agent"), Run.run_id == bindparam("run_id")))
_OPEN = Prepared(select(Run).where(Run.status == "running", Run.agent_id == bindparam("agent")))
_NEWEST = Prepared(
    select(Run).where(Run.agent_id == bindparam("agent")).order_by(Run.started_at.desc(), Run.id.desc()).limit(1)
)


class AmbiguousRun(Conflict):
    code = "ambiguous_run"


def old_name(by: Principal, agent_id: str) -> str | None:
    """The id that the caller still goes by, if its agent has been renamed or merged into another."""
    return by.called_as if isinstance(by, AgentPrincipal) and by.called_as != agent_id else None


def named_run(session: Session, by: Principal, agent_id: str, run_id: str) -> Run | None:
    if isinstance(by, AgentPrincipal) and by.run_key:
        # A run's token acts in that run, whatever name its script or model makes up.
        return session.get(Run, by.run_key)
    names = [run_id]
    if called_as := old_name(by, agent_id):
        # A merge renames this caller's run if the other agent has one with the same run_id.
        names.insert(0, f"{run_id}@{called_as}")
    run = next((run for name in names for run in _NAMED.objects(session, Run, agent=agent_id, run_id=name)), None)
    if run and not by.sees(run.project):
        raise _no_such_run(agent_id, run_id)
    return run


def get_named_run(session: Session, by: Principal, agent_id: str, run_id: str) -> Run:
    if run := named_run(session, by, agent_id, run_id):
        return run
    raise _no_such_run(agent_id, run_id)


def _no_such_run(agent_id: str, run_id: str) -> NotFound:
    return NotFound(f"run_id {run_id!r} is not a run of {agent_id}. Open one with orbit_heartbeat, status running.")


def open_runs(session: Session, by: Principal, agent_id: str, project: str | None) -> list[Run]:
    """Oldest first. Only those in `project`, if it has any. One that is being reported late is at work no more."""
    if isinstance(by, AgentPrincipal) and by.run_key:
        return [session.get_one(Run, by.run_key)]
    running = [run for run in _OPEN.objects(session, Run, agent=agent_id) if not run.reported_end]
    runs = [run for run in running if run.deadline_at > session.now and by.sees(run.project)]
    runs = [run for run in runs if run.project == project] or runs
    # Two programs that were merged into one agent each go on in their own runs.
    runs = [run for run in runs if run.opened_as == old_name(by, agent_id)] or runs
    return sorted(runs, key=lambda run: (run.started_at, run.id))


def own_run_closed_during(session: Session, by: Principal, other: Run) -> Run | None:
    """If `other` was opened under another of a merged agent's ids: the caller's last run that ended meanwhile."""
    if (name := old_name(by, other.agent_id)) == other.opened_as:
        return None
    own = select(Run).filter_by(agent_id=other.agent_id, opened_as=name).where(by.visible(Run.project))
    return session.scalar(own.where(Run.ended_at >= other.started_at).order_by(Run.ended_at.desc()).limit(1))


def the_run_meant(runs: Sequence[Run]) -> Run | None:
    """The newest of these open runs, provided that the others may have crashed."""
    if len(runs) < 2:
        return runs[0] if runs else None
    newest = runs[-1]
    if alive := [run for run in runs[:-1] if run.last_call_at > newest.started_at]:
        listed = ", ".join(run.run_id for run in [*alive, newest][-_MOST_LISTED:])
        raise AmbiguousRun(f"{newest.agent_id} has several runs at work: {listed}. Nothing was done. Send run_id.")
    warn(f"{newest.agent_id} has {len(runs)} open runs, so this went to the newest, {newest.run_id}. Send run_id.")
    return newest


def has_started_since(agent: Agent, run: Run) -> bool:
    """Whether a later job began or tried to, so that a call which names no run may well be that job's."""
    return any(at and at > run.started_at for at in (agent.last_run_at, agent.turned_away_at))


def check_no_silent_run_elsewhere(session: Session, by: Principal, agent_id: str, project: str) -> None:
    """Before a write with no run falls back on `project`: a slow run's work must not land among other readers."""
    for run in _NEWEST.objects(session, Run, agent=agent_id):
        may_be_back = not run.closed and session.now - run.deadline_at < _MAY_COME_BACK
        if may_be_back and run.project != project and by.sees(run.project):
            raise AmbiguousRun(
                f"The run {run.run_id} in {run.project} went silent, so this would go to the project {project}. "
                "Nothing was done. Send that run_id to carry on with it, or name a project."
            )
