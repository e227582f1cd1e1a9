"""The ready tasks that an agent may take."""

from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Integer, bindparam, func, literal_column, select, union_all

from app.agents.models import Agent
from app.agents.service import scopes_of
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.principal import AgentPrincipal, Principal
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.runs.acting import SCOPE_NAMES, Actor, default_project
from app.runs.membership import projects_run_in
from app.tasks.models import Task
from app.tasks.schemas import Offer

# In the statement's text, so that the partial indexes are used.
IN_QUEUE = Task.queue == literal_column("'ready'")
PUT_OFF = Task.queue == literal_column("'later'")

_SCOPES: list[Any] = [bindparam(name) for name in SCOPE_NAMES]


@cache
def best_tasks(limit: int) -> Prepared:
    """The head of each scope's queue is read from the index, so the time does not grow with the number of tasks.

    The limit is in the statement's text, or Postgres would plan it anew for each call.
    """
    most = literal_column(str(limit), Integer)

    def head(*conditions: ColumnElement[bool]) -> Any:
        offered = select(Task.id, Task.title, Task.priority, Task.due, Task.place)
        here = offered.where(Task.project == bindparam("project"), *conditions)
        return select(here.order_by(Task.place, Task.id).limit(most).subquery())

    heads = union_all(
        *(head(IN_QUEUE, Task.assignee == scope) for scope in _SCOPES),
        head(PUT_OFF, Task.not_before <= bindparam("now"), Task.assignee.in_(_SCOPES)),
    ).subquery()
    return Prepared(select(heads).order_by(heads.c.place, heads.c.id).limit(most))


def ready_for(session: Session, actor: Actor, limit: int) -> list[Offer]:
    """In the actor's project, best first."""
    rows = best_tasks(limit).rows(session, project=actor.project, now=session.now, **actor.numbered_scopes)
    return [
        Offer(id=row.id, title=excerpt(row.title, MAX_TITLE_CHARS), priority=row.priority, due=row.due) for row in rows
    ]


def count_pending(session: Session, by: AgentPrincipal, agent_id: str, agent: Agent | None) -> int:
    """The tasks that name the agent, and those open to it in the projects where it works."""
    ran_in = projects_run_in(session, agent_id)
    home = [agent.project] if agent and agent.project else []
    projects = [each for each in {*ran_in, *home} if by.sees(each)] or [default_project(by, agent)]
    total = count_ready(session, Task.assignee == f"agent:{agent_id}", by.visible(Task.project))
    for project in projects:
        shared = [scope for scope in scopes_of(agent_id, agent, project, None) if not scope.startswith("agent:")]
        total += count_ready(session, Task.project == project, Task.assignee.in_(shared))
    return total


def count_ready(session: Session, *conditions: ColumnElement[bool]) -> int:
    """Two statements, since each queue has an index of its own."""
    queues = (IN_QUEUE, PUT_OFF & (Task.not_before <= session.now))
    return sum(session.scalar(select(func.count()).where(queue, *conditions)) or 0 for queue in queues)


def projects_naming(session: Session, by: Principal, agent_id: str) -> list[str]:
    """Where a ready task names this agent."""
    naming = select(Task.project).where(IN_QUEUE, Task.assignee == f"agent:{agent_id}", by.visible(Task.project))
    return list(session.scalars(naming.distinct().order_by(Task.project).limit(20)))


def is_ready(now: datetime) -> ColumnElement[bool]:
    """`Task.ready_by`, as a condition."""
    return IN_QUEUE | (PUT_OFF & (Task.not_before <= now))
