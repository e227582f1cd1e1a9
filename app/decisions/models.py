from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText


class Wording:
    """What each version of a decision keeps."""

    text: Mapped[str]
    rationale: Mapped[str | None]
    scope: Mapped[str] = mapped_column(ScopeText)
    # owner or agent. Promoting an agent's decision changes this, and not its author.
    source: Mapped[str]
    # proposed, open, done, closed or superseded.
    status: Mapped[str]
    expires_at: Mapped[datetime | None]


class Decision(Wording, Base):
    __tablename__ = "decisions"
    __table_args__ = (Index(None, "status", "scope"), Index(None, "created_at", "id"))

    id: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int]
    author: Mapped[str] = mapped_column(AgentSlug)
    # A key limited to other projects does not see it. None if every key may.
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    run_key: Mapped[str | None]
    supersedes: Mapped[str | None]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]

    def status_at(self, now: datetime) -> str:
        return "expired" if self.status == "open" and self.expires_at and self.expires_at <= now else self.status


class DecisionVersion(Wording, Base):
    __tablename__ = "decision_versions"

    decision_id: Mapped[str] = mapped_column(ForeignKey(Decision.id), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    changed_by: Mapped[str] = mapped_column(AgentSlug)
    created_at: Mapped[datetime]
