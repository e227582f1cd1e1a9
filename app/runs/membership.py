"""Which agents are in a scope."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import ColumnElement, exists, select, true

from app.access.models import Key
from app.agents.models import Agent
from app.core.arguments.slugs import split_scope
from app.core.principal import Principal
from app.core.storage.session import Session
from app.projects.aliases import current_slug
from app.projects.service import visible_slug
from app.runs.models import Run


def current_scope(session: Session, by: Principal, scope: str) -> str:
    """The scope with a renamed agent or project under its present slug."""
    kind, name = split_scope(scope)
    if kind == "project":
        return f"project:{visible_slug(session, by, name)}"
    return f"agent:{current_slug(session, 'agent', name)}" if kind == "agent" else scope


def agents_in(session: Session, by: Principal, scope: str) -> list[str]:
    """An agent is in its own project and in each that it has run in. A limited key gets only its projects' agents."""
    kind, name = split_scope(scope)
    in_scope = {
        "all": true(),
        "agent": Agent.id == name,
        "project": _works_in(lambda project: project == name),
        "department": Agent.department == name,
        "surface": Agent.surface == name,
    }[kind]
    statement = select(Agent.id).where(in_scope, ~Agent.archived).order_by(Agent.id)
    return list(session.scalars(statement.where(_works_in(by.visible)) if by.limited else statement))


def awaited_in(session: Session, by: Principal, scope: str) -> list[str]:
    """The agents whose next run is to bring them a decision. A Mac runs only when asked, so it counts only if named."""
    agents = agents_in(session, by, scope)
    if scope.startswith("agent:") or scope == "surface:mac":
        return agents
    macs = set(session.scalars(select(Key.agent_id).filter_by(role="mac")))
    return [agent_id for agent_id in agents if agent_id not in macs]


def _works_in(wanted: Callable[[Any], ColumnElement[bool]]) -> ColumnElement[bool]:
    at_home = Agent.project.is_not(None) & wanted(Agent.project)
    return at_home | exists().where(wanted(Run.project), Run.agent_id == Agent.id)
