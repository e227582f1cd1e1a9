from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base
from app.runs.models import Run


class PingUrl(Base):
    """An agent has one that works, or after a merge those of both."""

    __tablename__ = "ping_urls"

    id: Mapped[str] = mapped_column(primary_key=True)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    created_at: Mapped[datetime]
    revoked_at: Mapped[datetime | None]


class PingStart(Base):
    """A start that no end has followed yet."""

    __tablename__ = "ping_starts"

    agent_id: Mapped[str] = mapped_column(AgentSlug, primary_key=True)
    # Empty if the job sent none.
    rid: Mapped[str] = mapped_column(primary_key=True)
    run_key: Mapped[str] = mapped_column(ForeignKey(Run.id, ondelete="CASCADE"), index=True)
