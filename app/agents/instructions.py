"""An agent's standing instructions. Every version is kept."""

from sqlalchemy import select

from app.agents.models import Agent, InstructionsVersion
from app.agents.schemas import InstructionsView
from app.core.principal import Principal
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.events import InstructionsChanged, publish
from app.inbox.service import replace_items


def set_instructions(
    session: Session,
    by: Principal,
    agent: Agent,
    text: str,
    author: str,
    reason: str | None = None,
    run_key: str | None = None,
) -> bool:
    """False if the text is what the held agent has already."""
    if text == agent.instructions:
        return False
    agent.instructions, agent.instructions_version = text, agent.instructions_version + 1
    session.add(
        InstructionsVersion(
            agent_id=agent.id,
            version=agent.instructions_version,
            text=text,
            author=author,
            reason=reason,
            run_key=run_key,
            created_at=session.now,
        )
    )
    replace_items(session, agent.id, ["instructions"])
    summary = f"The instructions of {agent.id} are at version {agent.instructions_version}"
    publish(session, InstructionsChanged(by, summary, agent_id=agent.id, run_key=run_key))
    return True


def instructions_at(session: Session, agent_id: str, version: int) -> str:
    """Version 0 is the empty text that every agent starts with."""
    return session.scalar(select(InstructionsVersion.text).filter_by(agent_id=agent_id, version=version)) or ""


def instructions_history(session: Session, agent_id: str, query: PageQuery) -> Page[InstructionsView]:
    statement = select(InstructionsVersion).filter_by(agent_id=agent_id)
    return paged(session, statement, query, (InstructionsVersion.version,), InstructionsView.model_validate)
