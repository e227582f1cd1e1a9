"""Waking the agent that a ready task names.

A task keeps the count of hops from when an agent last handed it over. So a long plan of the owner's runs to its end,
while agents that keep giving each other tasks are stopped as those that keep sending messages are.
"""

from datetime import timedelta

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.service import find_agent
from app.core.arguments.slugs import split_scope
from app.core.principal import AgentPrincipal, Owner
from app.core.storage.session import Session
from app.events import RunClosed, TaskAdded, TaskChanged, TaskReady
from app.notifications.payloads import TaskWake
from app.supervision.hops import MOST_HOPS, Cause, hops_of
from app.supervision.wake_listeners import stop_loop, wake_unless_waking, waking_tasks
from app.tasks.models import Claim, Task

# A task that is put off for this long is a plan, and no step of a loop.
_FRESH_START = timedelta(minutes=15)


def count_hops(session: Session, event: TaskAdded | TaskChanged) -> None:
    if isinstance(event, TaskChanged) and {"status", "assignee"}.isdisjoint(event.fields):
        return
    task = session.get_one(Task, event.subject_id)
    if task.hops is None or not wakeable(session, task.assignee):
        return
    if isinstance(event.by, Owner) or (task.not_before and task.not_before >= session.now + _FRESH_START):
        task.hops = 0
    elif isinstance(event.by, AgentPrincipal) and event.agent_id:
        task.hops = hops_of(session, Cause(event.agent_id, event.run_key))


def wake_assignee(session: Session, ready: TaskReady) -> None:
    if agent := wakeable(session, ready.assignee):
        _wake_for(session, agent, session.get_one(Task, ready.subject_id))


def wake_for_next_task(session: Session, closed: RunClosed) -> None:
    """Several tasks share one wake, and a workflow may take just one of them. A run that took none gets no more."""
    agent = wakeable(session, f"agent:{closed.agent_id}")
    if agent and session.scalar(select(Claim.task_id).filter_by(run_key=closed.run_key).limit(1)):
        for task in session.scalars(waking_tasks(agent).order_by(Task.place, Task.id).limit(1)).all():
            _wake_for(session, agent, task)


def wakeable(session: Session, assignee: str) -> Agent | None:
    kind, name = split_scope(assignee)
    agent = (session.get(Agent, name) or find_agent(session, name)) if kind == "agent" else None
    return agent if agent and agent.wake_url and not (agent.paused or agent.archived) else None


def _wake_for(session: Session, agent: Agent, task: Task) -> None:
    if task.hops is None:
        return
    payload = TaskWake(agent_id=agent.id, reason="task", hops=task.hops, task_id=task.id, project=task.project)
    wake = wake_unless_waking(session, agent, task.id, dict(payload))
    if wake and task.hops > MOST_HOPS:
        stop_loop(session, wake, agent.id, "a task", {"task_id": task.id})
