"""When a run's process must end. It is worked out from the rows each time, so a runner that was away misses nothing."""

from dataclasses import dataclass

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.service import get_agent
from app.core.errors import Conflict
from app.core.money import dollars
from app.core.principal import Owner
from app.core.storage.session import Session
from app.projects.service import is_over_budget
from app.runners.limits import must_stop, why_not_started
from app.runners.models import Launch, Posting
from app.runners.queue import MOST_STARTS, cause_of
from app.runs.acting import as_owner
from app.runs.items import items_of
from app.runs.lifecycle import close_run
from app.runs.models import Run
from app.runs.schemas import RunView
from app.runs.service import get_run, run_view
from app.tasks.lifecycle import finish
from app.tasks.models import Claim, Task
from app.tasks.store import held_by, hold_tasks

BY_THE_OWNER = "Stopped by the owner"


@dataclass(frozen=True)
class Stop:
    why: str
    over_max_usd: bool = False


def stop_for(session: Session, launch: Launch) -> Stop | None:
    run, agent = session.get(Run, launch.run_key), session.get_one(Agent, launch.agent_id)
    if run is None or run.status != "running":
        return Stop("Orbit had ended the run")
    if launch.max_usd is not None and (run.cost_usd or 0) > launch.max_usd:
        return Stop(f"It spent {dollars(run.cost_usd or 0)}, and max_usd is {dollars(launch.max_usd)}", True)
    if agent.paused or agent.archived:
        cause = "its monthly budget is spent" if agent.over_budget_in else "it was paused"
        return Stop(f"Stopped because {cause if agent.paused else 'it was archived'}")
    if is_over_budget(session, run.project):
        return Stop(f"Stopped because the monthly budget of {run.project} is spent")
    posting = session.get(Posting, (launch.runner_id, launch.name))
    if posting and (why := must_stop(session, posting, agent, run)):
        # Its work waits for the price. If it would only be started and stopped again, it fails.
        return Stop(why, over_max_usd=why_not_started(session, posting, agent) is None)
    taken = select(Task.status).join(Claim).where(Claim.run_key == run.id, Claim.outcome == "taken_away")
    if status := session.scalar(taken.limit(1)):
        return Stop(f"Stopped because its task was {'cancelled' if status == 'cancelled' else 'taken back'}")
    if launch.task_id and session.get(Task, launch.task_id) is None:
        return Stop("Stopped because its task was purged")
    return None


def can_stop(session: Session, run_key: str) -> bool:
    running = select(Launch.run_key).join(Run, Run.id == Launch.run_key).where(Run.status == "running")
    return session.scalar(running.where(Launch.run_key == run_key)) is not None


def stop_run(session: Session, owner: Owner, run_key: str) -> RunView:
    """The run and its tasks fail at once, and its token ends, even if its runner is away."""
    run = get_run(session, run_key)
    agent = get_agent(session, run.agent_id, hold=True)
    session.refresh(run)
    if (launch := session.get(Launch, run.id)) is None:
        raise Conflict("No runner started this run, so Orbit cannot end its process. You can pause its agent.")
    if run.status != "running":
        raise Conflict(f"This run is already {run.status}.")
    hold_tasks(session)
    for task in held_by(session, run.id):
        finish(session, as_owner(owner, task.project), task, "failed", BY_THE_OWNER, as_holder=True)
    count_starts(session, launch, used_up=True)
    close_run(session, owner, agent, run, failed=True, summary=BY_THE_OWNER, alert=False)
    return run_view(session, run)


def count_starts(session: Session, launch: Launch, *, used_up: bool) -> None:
    """A run that failed counts against each message and answer that it had. `used_up`: they start nothing more."""
    had = {item.id for relation in ("given", "answer") for item in items_of(session, launch.run_key, relation)}
    for subject_id in had | ({launch.subject_id} if launch.subject_id and not launch.task_id else set()):
        cause = cause_of(session, subject_id, launch.agent_id)
        # The one that started the run was counted then.
        cause.starts = MOST_STARTS if used_up else cause.starts + (subject_id != launch.subject_id)
