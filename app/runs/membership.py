"""Which agents are in a scope."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, select, true

from app.access.models import Key
from app.agents.models import Agent
from app.core.arguments.slugs import split_scope
from app.core.principal import Principal
from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.projects.aliases import current_slug
from app.projects.models import Project
from app.projects.service import visible_projects, visible_slug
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
        "project": _works_in([name]),
        "department": Agent.department == name,
        "surface": Agent.surface == name,
    }[kind]
    statement = select(Agent.id).where(in_scope, ~Agent.archived).order_by(Agent.id)
    return list(session.scalars(statement.where(_works_in(visible_projects(session, by))) if by.limited else statement))


def awaited_in(session: Session, by: Principal, scope: str) -> list[str]:
    """The agents whose next run is to bring them a decision. A Mac runs only when asked, so it counts only if named."""
    agents = agents_in(session, by, scope)
    if scope.startswith("agent:") or scope == "surface:mac":
        return agents
    macs = set(session.scalars(select(Key.agent_id).filter_by(role="mac")))
    return [agent_id for agent_id in agents if agent_id not in macs]


def projects_run_in(session: Session, agent_id: str) -> list[str]:
    ran = has_a_row(select(Run.id).where(Run.project == Project.slug, Run.agent_id == agent_id))
    return list(session.scalars(select(Project.slug).where(ran)))


def _works_in(projects: Collection[str]) -> ColumnElement[bool]:
    return Agent.project.in_(projects) | has_a_row(
        select(Run.id).where(Run.project.in_(projects), Run.agent_id == Agent.id)
    )
