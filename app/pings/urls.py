"""Issuing and revoking an agent's ping URL."""

import uuid
from datetime import datetime

from pydantic import BaseModel, Field
from sqlalchemy import func, select, update

from app.access.service import hash_secret
from app.agents.models import Agent
from app.agents.schemas import Timing
from app.agents.service import change_agent, find_agent, get_agent, similar_agent
from app.core.arguments.slugs import OWNER
from app.core.errors import Invalid, NotFound
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import AgentCreated, PingUrlChanged, publish
from app.pings.models import PingUrl


class PingUrlRequest(Timing):
    never_empty = ("schedule", "timezone")

    create: bool = Field(False, description="Create the agent if there is none with this id.")


class IssuedUrl(BaseModel):
    agent_id: str
    url: str = Field(description="It is shown this once.")
    schedule: str | None


def issue_url(session: Session, owner: Owner, agent_id: str, wanted: PingUrlRequest) -> IssuedUrl:
    agent = find_agent(session, agent_id, hold=True) or _create_agent(session, owner, agent_id, wanted)
    change_agent(session, owner, agent, wanted.changes(without=("create",)))
    _revoke(session, agent)
    # Some clients for Healthchecks refuse any other form.
    secret = str(uuid.uuid4())
    session.add(PingUrl(id=new_id("png"), secret_hash=hash_secret(secret), agent_id=agent.id, created_at=session.now))
    publish(session, PingUrlChanged(owner, f"Made a ping URL for {agent.id}", agent_id=agent.id))
    return IssuedUrl(agent_id=agent.id, url=f"{session.settings.base_url}/ping/{secret}", schedule=agent.schedule)


def revoke_url(session: Session, owner: Owner, agent_id: str) -> None:
    agent = get_agent(session, agent_id, hold=True)
    if _revoke(session, agent):
        publish(session, PingUrlChanged(owner, f"Revoked the ping URL of {agent.id}", agent_id=agent.id))


def issued_at(session: Session, agent_id: str) -> datetime | None:
    return session.scalar(select(func.max(PingUrl.created_at)).filter_by(agent_id=agent_id, revoked_at=None))


def _revoke(session: Session, agent: Agent) -> bool:
    working = update(PingUrl).filter_by(agent_id=agent.id, revoked_at=None)
    return bool(session.scalars(working.values(revoked_at=session.now).returning(PingUrl.id)).all())


def _create_agent(session: Session, owner: Owner, agent_id: str, wanted: PingUrlRequest) -> Agent:
    if agent_id == OWNER:
        raise Invalid("The agent id 'owner' is reserved. Choose another.")
    if not wanted.create:
        hint = similar_agent(session, agent_id)
        raise NotFound(f'There is no agent {agent_id!r}.{hint} To add it, use --create or "create": true.')
    new = session.upsert(Agent).values(id=agent_id, stage="live", created_at=session.now)
    session.execute(new.on_conflict_do_nothing())
    publish(session, AgentCreated(owner, f"Added {agent_id}", agent_id=agent_id))
    return get_agent(session, agent_id, hold=True)
