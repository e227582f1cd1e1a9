"""A recipient gets a message in every run until it replies, or a run that was given it closes cleanly."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import bindparam, select, update

from app.core.principal import Principal
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.messages.models import Delivery, Message

_WAITING = Prepared(
    select(Message.id, Message.project, Message.sender, Delivery.deliveries)
    .join(Delivery)
    .where(Delivery.agent_id == bindparam("agent"), Delivery.acknowledged_at.is_(None))
    .order_by(Message.sent_at, Message.id)
)


class Waiting(NamedTuple):
    id: str
    sender: str
    # How many runs were given it.
    deliveries: int


def waiting_for(session: Session, by: Principal, agent_id: str) -> list[Waiting]:
    """The messages that an agent has not acknowledged, oldest first."""
    rows = _WAITING.rows(session, agent=agent_id)
    return [Waiting(message_id, sender, count) for message_id, project, sender, count in rows if by.sees(project)]


def count_delivery(session: Session, agent_id: str, message_ids: Collection[str]) -> None:
    if message_ids:
        copies = update(Delivery).where(Delivery.agent_id == agent_id, Delivery.message_id.in_(message_ids))
        session.execute(copies.values(deliveries=Delivery.deliveries + 1))


def acknowledge(session: Session, agent_id: str, message_ids: Collection[str]) -> None:
    if message_ids:
        copies = update(Delivery).where(Delivery.agent_id == agent_id, Delivery.message_id.in_(message_ids))
        session.execute(copies.where(Delivery.acknowledged_at.is_(None)).values(acknowledged_at=session.now))
