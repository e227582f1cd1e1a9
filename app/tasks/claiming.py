"""A run takes a task."""

from sqlalchemy import bindparam, null, update

from app.agents.service import agent_paused
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Forbidden
from app.core.storage.columns import UtcTime
from app.core.storage.prepared import Prepared, inserting
from app.core.storage.session import Session
from app.events import TaskClaimed
from app.runs.acting import Actor
from app.runs.models import Run
from app.tasks.assignees import may_take
from app.tasks.graph import blockers_of, children_of, named
from app.tasks.models import Claim, Task
from app.tasks.ready import projects_naming, ready_for
from app.tasks.settling import mark_stalled
from app.tasks.store import announce, get_task, hold_for_claim

# A task that is in either queue is open. Under the claims' lock, only another claim can take it out.
_TAKE = Prepared(
    update(Task)
    .where(Task.id == bindparam("task"), Task.queue.is_not(None))
    .values(
        status="claimed",
        queue=null(),
        holder=bindparam("agent"),
        run_key=bindparam("run"),
        claims=Task.claims + 1,
        updated_at=bindparam("now", type_=UtcTime),
    )
    .returning(*Task.__table__.c)
)


class AlreadyHeld(Conflict):
    code = "already_claimed"


def claim_task(session: Session, actor: Actor, task_id: str | None) -> Task | None:
    """Without an id, the best ready task in the actor's project. The caller holds the agent's row."""
    if actor.run is None or actor.run.status_at(session.now) != "running":
        raise Conflict("A claim needs an open run. Open one with orbit_heartbeat, status running.")
    if actor.agent and actor.agent.paused:
        raise agent_paused(actor.agent, "It may finish the tasks that it holds, but take no more.")
    hold_for_claim(session)
    if task_id:
        return _claim_named(session, actor, get_task(session, actor.by, task_id))
    while best := ready_for(session, actor, 1):
        if task := _take(session, actor, best[0].id):
            return task
    if elsewhere := projects_naming(session, actor.by, actor.name):
        warn(f"Tasks that name you are ready in other projects: {', '.join(elsewhere)}. Open a run there to take them.")
    return None


def _claim_named(session: Session, actor: Actor, task: Task) -> Task:
    if task.status == "claimed" and task.run_key == actor.run_key:
        return task
    if task.status == "open" and not may_take(session, actor, task):
        raise Forbidden(f"This task is for {task.assignee}, so {actor.name} cannot claim it.")
    if task.ready_by(session.now):
        if _take(session, actor, task.id):
            return task
        session.refresh(task)
    if task.status == "claimed":
        raise already_held(session, actor, task, "Claim another.")
    raise Conflict(f"This task is not ready: {_obstacle(session, actor, task)}.")


def _take(session: Session, actor: Actor, task_id: str) -> Task | None:
    for task in _TAKE.objects(session, Task, task=task_id, agent=actor.name, run=actor.run_key, now=session.now):
        turn = {"task_id": task.id, "number": task.claims, "agent_id": actor.name, "run_key": actor.run_key}
        inserting(Claim).rows(session, **turn, outcome=None, started_at=session.now, ended_at=None)
        if task.stalled == "nobody":
            mark_stalled(session, task, None)
        announce(session, actor, task, TaskClaimed, "Claimed")
        return task
    return None


def already_held(session: Session, actor: Actor, task: Task, advice: str) -> AlreadyHeld:
    run = session.get_one(Run, task.run_key)
    holder = f"{task.holder}, in its run {run.run_id}" if actor.by.sees(run.project) else "another run"
    return AlreadyHeld(f"This task is held by {holder}. Nothing was done. {advice}")


def _obstacle(session: Session, actor: Actor, task: Task) -> str:
    if task.status != "open":
        return "it waits for the answer to an ask" if task.status == "waiting" else f"it is {task.status}"
    if task.queue and task.not_before:
        return f"its not_before is {task.not_before.astimezone(session.settings.zone).isoformat()}"
    unmet = [each for each in blockers_of(session, task) if each.status != "done"]
    unmet += [each for each in children_of(session, task) if not each.finished]
    if seen := [f"{named(each)}, which is {each.status}" for each in unmet if actor.by.sees(each.project)]:
        return f"it waits for {'; '.join(seen[:10])}"
    return "it waits for other work"
