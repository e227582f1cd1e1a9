from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, false
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base


class Destination(Base):
    __tablename__ = "destinations"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    # apprise or webhook.
    kind: Mapped[str]
    # It often holds a password or token, so only `shown_url` is ever given out.
    url: Mapped[str]
    shown_url: Mapped[str]
    signing_secret: Mapped[str | None]
    topics: Mapped[list[str]]
    enabled: Mapped[bool]
    # Whether the notice of an ask has a link that answers it without signing in.
    answer_links: Mapped[bool] = mapped_column(server_default=false())
    created_at: Mapped[datetime]


class Notice(Base):
    """One thing to deliver to a destination, or a call that wakes or resumes an agent. Kept as the delivery log."""

    __tablename__ = "outbox"
    __table_args__ = (Index(None, "state", "next_attempt_at"), Index(None, "agent_id", "id"))

    id: Mapped[str] = mapped_column(primary_key=True)
    destination_id: Mapped[str | None] = mapped_column(ForeignKey(Destination.id, ondelete="CASCADE"), index=True)
    # A call has no destination. It has a `url`, and the agent that it wakes or the agent that it resumes.
    agent_id: Mapped[str | None] = mapped_column(AgentSlug)
    resumes: Mapped[str | None] = mapped_column(AgentSlug)
    url: Mapped[str | None]
    signing_secret: Mapped[str | None]
    type: Mapped[str]
    subject_id: Mapped[str | None] = mapped_column(index=True)
    title: Mapped[str]
    payload: Mapped[dict[str, Any]]
    # pending, delivered, failed (given up) or withheld (never tried).
    state: Mapped[str]
    attempts: Mapped[int] = mapped_column(default=0)
    last_error: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(index=True)
    next_attempt_at: Mapped[datetime]
    # While one process is sending it, no other does. A crash lets this run out.
    sending_until: Mapped[datetime | None]
    delivered_at: Mapped[datetime | None]
