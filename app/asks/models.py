from datetime import datetime

from sqlalchemy import ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug
from app.notifications.models import Destination

KIND = "ask"
_UNHEARD = text("acknowledged_at IS NULL")


class Ask(Base):
    __tablename__ = "asks"
    __table_args__ = (
        Index(None, "status", "expires_at"),
        Index(None, "agent_id", "status", sqlite_where=_UNHEARD, postgresql_where=_UNHEARD),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    project: Mapped[str] = mapped_column(ProjectSlug)
    run_key: Mapped[str | None]
    task_id: Mapped[str | None] = mapped_column(index=True)
    question: Mapped[str]
    options: Mapped[list[str]]
    default: Mapped[str | None]
    # As the agent wrote it.
    draft: Mapped[str | None]
    expires_at: Mapped[datetime | None]
    resume_url: Mapped[str | None]
    created_at: Mapped[datetime]

    # pending, answered, dismissed or expired. It changes once.
    status: Mapped[str]
    option: Mapped[str | None]
    text: Mapped[str | None]
    # Only if it differs from the agent's.
    edited_draft: Mapped[str | None]
    ended_at: Mapped[datetime | None]
    # When a run that had seen its end closed cleanly.
    acknowledged_at: Mapped[datetime | None]

    def is_overdue(self, now: datetime) -> bool:
        """Its time is up, though that has not been recorded yet."""
        return self.status == "pending" and self.expires_at is not None and self.expires_at <= now


class AnswerLink(Base):
    """The link that one destination was given to answer one ask."""

    __tablename__ = "answer_links"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    ask_id: Mapped[str] = mapped_column(ForeignKey(Ask.id, ondelete="CASCADE"), index=True)
    destination_id: Mapped[str] = mapped_column(ForeignKey(Destination.id, ondelete="CASCADE"), index=True)
