"""Whom a task is for."""

from difflib import get_close_matches

from sqlalchemy import select

from app.agents.models import Agent
from app.core.arguments.slugs import EVERYONE, OWNER, split_scope
from app.core.arguments.warnings import warn
from app.core.storage.session import Session
from app.runs.acting import Actor
from app.runs.membership import agents_in, current_scope
from app.tasks.models import Task


def resolve_assignee(session: Session, actor: Actor, named: str) -> tuple[str, bool]:
    """The assignee as it is stored, and whether the task may wake it. Warns if it matches no agent."""
    if named == OWNER:
        return OWNER, True
    scope = current_scope(session, actor.by, named)
    if scope in actor.scopes or agents_in(session, actor.by, scope):
        return scope, True
    # A limited key gets the same answer whether or not another project has such an agent.
    scope = named if actor.by.limited else scope
    kind, name = split_scope(scope)
    columns = {"agent": Agent.id, "project": Agent.project, "department": Agent.department, "surface": Agent.surface}
    similar = []
    if kind in columns and not (kind == "project" and actor.by.limited):
        known = select(columns[kind]).where(Agent.id.in_(agents_in(session, actor.by, EVERYONE))).distinct()
        similar = get_close_matches(name, [each for each in session.scalars(known) if each])
    hint = f" Did you mean {' or '.join(map(repr, similar))}?" if similar else ""
    warn(f"No agent matches the assignee {scope}, so the task waits for one.{hint}")
    return scope, not actor.by.limited


def warn_if_elsewhere(task: Task) -> None:
    kind, name = split_scope(task.assignee)
    if kind == "project" and name != task.project:
        warn(f"A task is offered to runs in its own project, {task.project}. Those in {name} must claim it by its id.")


def may_take(session: Session, actor: Actor, task: Task) -> bool:
    if task.assignee in actor.scopes:
        return True
    return task.assignee.startswith("project:") and actor.name in agents_in(session, actor.by, task.assignee)
