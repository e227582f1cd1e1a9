"""Filters that name nothing. A short or empty list would otherwise pass for the answer."""

from app.agents.service import find_agent
from app.core.arguments.slugs import EVERYONE, OWNER
from app.core.arguments.warnings import did_you_mean, warn
from app.core.principal import Principal
from app.core.storage.session import Session
from app.projects.aliases import current_slug
from app.projects.models import Project
from app.projects.service import GENERAL, project_slugs
from app.runs.membership import agents_in


def warn_of_unknown_project(session: Session, by: Principal, project: str | None) -> None:
    """`project` is one that the key may see, by its present slug."""
    if project and project != GENERAL and session.get(Project, project) is None:
        warn(f"There is no project {project!r}.{did_you_mean(project, project_slugs(session, by))}")


def warn_of_unknown_agent(session: Session, by: Principal, as_typed: str | None) -> None:
    if not as_typed or (agent_id := current_slug(session, "agent", as_typed)) == OWNER:
        return
    known = agents_in(session, by, EVERYONE)
    # A limited key gets the same answer whether or not another project has such an agent.
    if agent_id not in known and (by.limited or find_agent(session, agent_id) is None):
        where = " in this key's projects" if by.limited else ""
        warn(f"There is no agent {as_typed!r}{where}.{did_you_mean(as_typed, known)}")
