"""Which agents are in a scope."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, exists, select, true

from app.agents.models import Agent
from app.core.arguments.slugs import split_scope
from app.core.caller import Caller
from app.core.storage.session import Session
from app.projects.aliases import current_slug
from app.projects.service import visible_slug
from app.runs.models import Run


def current_scope(session: Session, caller: Caller | None, scope: str) -> str:
    """The scope with a renamed agent or project under its present slug."""
    kind, name = split_scope(scope)
    if kind == "project":
        return f"project:{visible_slug(session, caller, name)}"
    return f"agent:{current_slug(session, 'agent', name)}" if kind == "agent" else scope


def agents_in(session: Session, scope: str, *, within: Collection[str] | None = None) -> list[str]:
    """An agent is in its own project and in each that it has run in. `within` keeps to the agents of some projects."""
    kind, name = split_scope(scope)
    in_scope = {
        "all": true(),
        "agent": Agent.id == name,
        "project": _in_projects([name]),
        "department": Agent.department == name,
        "surface": Agent.surface == name,
    }[kind]
    statement = select(Agent.id).where(in_scope, ~Agent.archived).order_by(Agent.id)
    return list(session.scalars(statement if within is None else statement.where(_in_projects(within))))


def _in_projects(slugs: Collection[str]) -> ColumnElement[bool]:
    return Agent.project.in_(slugs) | exists().where(Run.project.in_(slugs), Run.agent_id == Agent.id)
