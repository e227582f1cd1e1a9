"""Which keys gain or lose access through a rename or a merge."""

from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import select

from app.access.models import IS_AN_AGENTS_OWN, Key
from app.access.service import principal_for
from app.agents.models import Agent
from app.agents.reach import within_reach
from app.core.storage.session import Session


class AccessChange(BaseModel):
    key_id: str
    change: Literal["gains", "loses"]
    # The project or the agent, by the name that it has before the move.
    subject: str
    text: str


def of_project_move(session: Session, old: str, new: str, merged: bool) -> Iterator[AccessChange]:
    """A key may be limited to a project that does not exist yet, so a rename can widen it too."""
    for key in _keys(session):
        if key.projects and (old in key.projects) != (new in key.projects) and (merged or new in key.projects):
            had, gained = (old, new) if old in key.projects else (new, old)
            text = f"The key {key.name}, which is limited to {had}, gains everything in {gained}."
            yield AccessChange(key_id=key.id, change="gains", subject=gained, text=text)


def of_agent_move(session: Session, source: Agent, new: str, target: Agent | None) -> Iterator[AccessChange]:
    keys = _keys(session)
    bound = {key.agent_id for key in keys}

    def may_act(key: Key, ids: list[str], home: str | None) -> bool:
        if key.agent_id:
            return key.agent_id in ids
        return bound.isdisjoint(ids) and within_reach(session, principal_for(key), ids, home)

    for key in keys:
        after = may_act(key, [source.id, new], (target and target.project) or source.project)
        for agent in filter(None, (source, target)):
            if after == may_act(key, [agent.id], agent.project):
                continue
            if after:
                text = f"The key {key.name} gains {agent.id}: it can act as that agent, and read its messages."
            else:
                why = "have a key of its own" if bound & {source.id, new} else "be outside the key's projects"
                text = f"The key {key.name} can no longer act as {agent.id}, which will {why}."
            yield AccessChange(key_id=key.id, change="gains" if after else "loses", subject=agent.id, text=text)


def _keys(session: Session) -> list[Key]:
    return list(session.scalars(select(Key).where(Key.role != "owner", IS_AN_AGENTS_OWN).order_by(Key.id)))
