"""What happens to tasks as time passes."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from sqlalchemy import ColumnElement, func, select

from app.agents.models import Agent
from app.core.arguments.slugs import OWNER
from app.core.background.sweeps import sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.runs.membership import agents_in
from app.tasks.models import Claim, Task
from app.tasks.ready import IN_QUEUE, PUT_OFF
from app.tasks.settling import mark_stalled, settle
from app.tasks.store import hold_tasks

# Its agent may be about to make its first call.
NOBODY_AFTER = timedelta(minutes=10)
UNTAKEN_AFTER = timedelta(days=3)
_BATCH = 100


def _change_each(runtime: Runtime, which: ColumnElement[bool], change: Callable[[Session, Task], None]) -> None:
    """In batches, so that writers get their turn. Takes no write lock when there is nothing to do."""
    with runtime.database.read() as session:
        ids = session.scalars(select(Task.id).where(which)).all()
    for start in range(0, len(ids), _BATCH):
        if runtime.stopping.is_set():
            return
        with runtime.database.write() as session:
            hold_tasks(session)
            for task in session.scalars(select(Task).where(which, Task.id.in_(ids[start : start + _BATCH]))).all():
                change(session, task)


@sweep(seconds=2)
def follow_task_times(runtime: Runtime) -> None:
    now = runtime.clock()
    _change_each(runtime, PUT_OFF & (Task.not_before <= now), settle)
    overdue = Task.finished_at.is_(None) & Task.due.is_not(None) & (Task.due <= now) & (Task.status != "in_review")
    _change_each(runtime, overdue & (func.coalesce(Task.stalled, "nobody") == "nobody"), settle)


@sweep(seconds=30)
def flag_untaken_tasks(runtime: Runtime) -> None:
    with runtime.database.read() as session:
        findings = list(_untaken(session))
    for which, lead in findings:
        _change_each(runtime, which, _flagging(lead))


def _flagging(lead: str | None) -> Callable[[Session, Task], None]:
    return lambda session, task: mark_stalled(session, task, "nobody" if lead else None, lead or "")


def _untaken(session: Session) -> Iterator[tuple[ColumnElement[bool], str | None]]:
    """For each queue, the tasks to tell the owner of, with why, or with None those that have someone again."""
    paused = set(session.scalars(select(Agent.id).where(Agent.paused)))
    claimed = select(Task.assignee, Task.project).join(Claim).where(Claim.started_at > session.now - UNTAKEN_AFTER)
    moving = {tuple(row) for row in session.execute(claimed.distinct())}
    queues = select(Task.assignee, Task.project).where(IN_QUEUE, Task.assignee != OWNER).distinct()
    for assignee, project in session.execute(queues).all():
        queue = IN_QUEUE & (Task.assignee == assignee) & (Task.project == project)
        unflagged, flagged = queue & Task.stalled.is_(None), queue & (Task.stalled == "nobody")
        agents = agents_in(session, ORBIT, assignee)
        if paused.issuperset(agents):
            lead = f"Every agent in {assignee} is paused" if agents else f"No agent matches {assignee}"
            yield unflagged & (Task.ready_at <= session.now - NOBODY_AFTER), lead
        elif (assignee, project) in moving:
            yield flagged, None
        else:
            old = Task.ready_at <= session.now - UNTAKEN_AFTER
            yield unflagged & old, f"No run in {project} has taken it for {UNTAKEN_AFTER.days} days"
            yield flagged & ~old, None
