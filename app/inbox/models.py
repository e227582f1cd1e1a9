from datetime import datetime
from typing import Any

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText

_STANDING = text("standing_since IS NOT NULL")


class InboxItem(Base):
    """Something for the owner to look at. It names one version of its subject, so they approve only what they saw."""

    __tablename__ = "inbox_items"
    __table_args__ = (
        Index(None, "group", "sorted_at", "id"),
        Index(None, "group", "agent_id", "sorted_at"),
        Index(None, "agent_id", sqlite_where=_STANDING, postgresql_where=_STANDING),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]
    subject_id: Mapped[str] = mapped_column(index=True)
    version: Mapped[int]
    agent_id: Mapped[str | None] = mapped_column(AgentSlug)
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    title: Mapped[str]
    detail: Mapped[dict[str, Any] | None]
    needs_action: Mapped[bool]
    # Where it is listed: needs_action, ready_to_file, recently_actioned, or nowhere once replaced or filed by age.
    group: Mapped[str | None]
    # open, resolved, cleared (the agent recovered), replaced, filed (by age), or noted (a conflict that is not listed).
    state: Mapped[str]
    count: Mapped[int]
    # Set on a problem until its agent recovers, even if the owner has dismissed the item.
    standing_since: Mapped[datetime | None]
    resolution: Mapped[str | None]
    # The owner's words to the agent, with approve, reject or dismiss.
    reason: Mapped[str | None]
    # What its kind needs to take the resolution back.
    undo: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime]
    resolved_by: Mapped[str | None] = mapped_column(ScopeText)
    resolved_at: Mapped[datetime | None]
    # When it last came up, or was resolved.
    sorted_at: Mapped[datetime]
