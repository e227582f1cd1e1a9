"""What it means to bind a key to an agent."""

from itertools import count

from sqlalchemy import select

from app.access.models import IS_AN_AGENTS_OWN, Key
from app.agents.service import find_agent
from app.core.arguments.slugs import MAX_NAME_CHARS, OWNER
from app.core.storage.session import Session
from app.projects.aliases import current_slug


def keys_bound_to(session: Session, agent_id: str) -> list[str]:
    """Their names."""
    bound = select(Key.name).filter_by(agent_id=current_slug(session, "agent", agent_id)).where(IS_AN_AGENTS_OWN)
    return list(session.scalars(bound.order_by(Key.id)))


def unused_agent_id(session: Session, wanted: str) -> str:
    numbered = (f"{wanted[: MAX_NAME_CHARS - 10]}-{number}" if number > 1 else wanted for number in count(1))
    return next(each for each in numbered if each != OWNER and not takeover_of(session, each))


def takeover_of(session: Session, agent_id: str) -> str | None:
    """What a new key for this agent would take over, or None if the id is free."""
    agent, keys = find_agent(session, agent_id), keys_bound_to(session, agent_id)
    if not (agent or keys):
        return None
    name = agent.id if agent else agent_id
    others = (
        f"So does the key {', '.join(keys)}." if keys else f"The shared agent key can then no longer act as {name}."
    )
    return f"The agent {name} exists already. This client reads its instructions and messages, and acts as it. {others}"
