from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText, Serial
from app.core.storage.planning import partial_index

# What was filed or decided, as `orbit_list` gives it.
IS_CHANGE = (
    "kind IN ('entry.filed', 'entry.changed', 'decision.filed', 'decision.changed', "
    "'file.stored', 'file.changed', 'table.written', 'table.changed')"
)


class FeedItem(Base):
    """One thing that happened. An agent's progress event is a feed item of kind `event`."""

    __tablename__ = "feed"
    __table_args__ = (
        Index(None, "run_key", "id", sqlite_where=text("run_key IS NOT NULL")),
        Index(None, "agent_id", "id"),
        Index(
            None,
            "subject_id",
            sqlite_where=text("subject_id IS NOT NULL"),
            postgresql_where=text("subject_id IS NOT NULL"),
        ),
        Index(None, "position", sqlite_where=text("position IS NOT NULL")),
        Index("ix_feed_problems", "id", sqlite_where=text("level != 'info'"), postgresql_where=text("level != 'info'")),
        partial_index("ix_feed_agents_problems", "level != 'info'", "agent_id", "id", "level"),
        partial_index("ix_feed_changes", IS_CHANGE, "created_at"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    # Postgres only: the order of commits, which its ids do not follow. See `feed.reading`.
    position: Mapped[int | None] = mapped_column(BigInteger)
    kind: Mapped[str]
    text: Mapped[str]
    level: Mapped[str]
    subject_id: Mapped[str | None]
    agent_id: Mapped[str | None] = mapped_column(AgentSlug)
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    run_key: Mapped[str | None]
    # Who did it: `owner`, `orbit` or `agent:ID`, and with which key. Rows from before these were recorded have none.
    principal: Mapped[str | None] = mapped_column(ScopeText)
    key_id: Mapped[str | None]
    data: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime]


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "kind", "run_at"),)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    kind: Mapped[str]
    subject_id: Mapped[str]
    run_at: Mapped[datetime]
    attempts: Mapped[int] = mapped_column(default=0)


class AnsweredRequest(Base):
    """The result of a call that carried a `request_id`, kept to answer its repeats."""

    __tablename__ = "answered_requests"

    # A hash of the key, the agent and the request id.
    id: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    result: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(index=True)


class StateValue(Base):
    """A named value of the workspace that needs no table of its own."""

    __tablename__ = "state"

    name: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[Any] = mapped_column(JSON)
