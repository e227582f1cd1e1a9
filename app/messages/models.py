from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText


class Message(Base):
    __tablename__ = "messages"
    __table_args__ = (Index(None, "sent_at", "id"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    # An agent's id, or `owner`.
    sender: Mapped[str] = mapped_column(AgentSlug, index=True)
    # A scope, or `owner`.
    to: Mapped[str] = mapped_column(ScopeText)
    text: Mapped[str]
    reply_to: Mapped[str | None] = mapped_column(index=True)
    needs_reply: Mapped[bool]
    # Set when it went to a project, so that a key limited to other projects is not given it.
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    run_key: Mapped[str | None]
    sent_at: Mapped[datetime]
    # These two are for the owner's verdict on a question or proposal: its id, and a `schemas.Verdict`.
    about: Mapped[str | None] = mapped_column(index=True)
    verdict: Mapped[dict[str, Any] | None]


class Delivery(Base):
    """One recipient's copy."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "agent_id", "acknowledged_at"),)

    message_id: Mapped[str] = mapped_column(ForeignKey(Message.id, ondelete="CASCADE"), primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug, primary_key=True)
    # How many runs were given it.
    deliveries: Mapped[int] = mapped_column(default=0)
    acknowledged_at: Mapped[datetime | None]
    # The sender, while it has yet to hear that this copy was acknowledged without the reply that it asked for.
    report_to: Mapped[str | None] = mapped_column(AgentSlug, index=True)

    @property
    def state(self) -> str:
        return "acknowledged" if self.acknowledged_at else "delivered" if self.deliveries else "waiting"
