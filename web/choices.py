"""What drop-downs offer."""

from sqlalchemy import select

from app.agents.models import Agent
from app.core.principal import Principal
from app.core.storage.session import Session
from app.projects.service import project_slugs

_MOST = 500


def projects(session: Session, by: Principal) -> list[str]:
    return project_slugs(session, by)[:_MOST]


def agents(session: Session) -> list[str]:
    return list(session.scalars(select(Agent.id).where(~Agent.archived).order_by(Agent.id).limit(_MOST)))


def scopes(session: Session, by: Principal) -> dict[str, list[str]]:
    """The names in use for each kind of scope."""
    named = select(Agent.department, Agent.surface).where(~Agent.archived).distinct().limit(_MOST)
    pairs = session.execute(named).all()
    return {
        "project": projects(session, by),
        "department": sorted({department for department, _ in pairs if department}),
        "surface": sorted({surface for _, surface in pairs if surface}),
        "agent": agents(session),
    }
