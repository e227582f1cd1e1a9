from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, Serial
from app.core.storage.planning import partial_index

# The surface of a run that a ping URL opened.
PING = "ping"

_SHIPPED = text("relation = 'shipped'")
_COMPLETED = text("status = 'completed'")


class Run(Base):
    __tablename__ = "runs"
    __table_args__ = (
        UniqueConstraint("agent_id", "run_id"),
        Index(None, "agent_id", "started_at", "id"),
        Index(None, "project", "agent_id", "started_at"),
        Index(None, "started_at", "id"),
        Index(None, "project", "started_at", "id"),
        partial_index(None, "status = 'failed'", "status", "started_at", "id"),
        Index(None, "status", "agent_id"),
        Index(None, "receipt_id", "agent_id"),
        # With `status`, or SQLite would prefer the index of all the agent's runs to it.
        Index(
            "ix_runs_completed",
            "project",
            "agent_id",
            "status",
            "started_at",
            sqlite_where=_COMPLETED,
            postgresql_where=_COMPLETED,
        ),
    )

    # Other tables call this `run_key`. `run_id` is the name that the agent uses, and may have chosen.
    id: Mapped[str] = mapped_column(primary_key=True)
    run_id: Mapped[str]
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    # The agent's id as its caller knew it, if that has since been renamed or merged away. A rename leaves it alone.
    opened_as: Mapped[str | None]
    project: Mapped[str] = mapped_column(ProjectSlug)
    surface: Mapped[str | None]
    task: Mapped[str | None]
    # running, completed, failed or incomplete. See `status_at`.
    status: Mapped[str]
    summary: Mapped[str | None]
    cost_usd: Mapped[float | None]
    # The model by whose price the cost was worked out. None if the run reported it.
    priced_as: Mapped[str | None]
    model: Mapped[str | None]
    tokens: Mapped[int | None] = mapped_column(BigInteger)
    input_tokens: Mapped[int | None] = mapped_column(BigInteger)
    cached_tokens: Mapped[int | None] = mapped_column(BigInteger)
    cache_write_tokens: Mapped[int | None] = mapped_column(BigInteger)
    output_tokens: Mapped[int | None] = mapped_column(BigInteger)
    receipt_id: Mapped[str | None]
    instructions_version: Mapped[int | None]
    started_at: Mapped[datetime]
    last_call_at: Mapped[datetime]
    deadline_at: Mapped[datetime]
    ended_at: Mapped[datetime | None] = mapped_column(index=True)
    # When a run that is reported late really ended. Its results and its close are dated then.
    reported_end: Mapped[datetime | None]
    # Set when a close with no run_id passed this run over for a newer one. See `heartbeat.closing`.
    guessed_close: Mapped[dict[str, Any] | None]

    def status_at(self, now: datetime) -> str:
        """A silent run is incomplete from its deadline on, before the sweep has marked it."""
        return "incomplete" if self.status == "running" and self.deadline_at <= now else self.status

    @property
    def reported_cost_usd(self) -> float | None:
        return None if self.priced_as else self.cost_usd

    @property
    def closed(self) -> bool:
        return self.status in ("completed", "failed")


class AgentState(Base):
    """What an agent keeps from one run in a project to the next."""

    __tablename__ = "agent_states"

    agent_id: Mapped[str] = mapped_column(AgentSlug, primary_key=True)
    project: Mapped[str] = mapped_column(ProjectSlug, primary_key=True)
    state: Mapped[dict[str, Any]]
    updated_at: Mapped[datetime]


class RunItem(Base):
    """Something that an agent shipped or read, or a message that its run was given."""

    __tablename__ = "run_items"
    __table_args__ = (
        Index(None, "run_key", "relation"),
        Index(None, "subject_id", "relation"),
        Index(None, "agent_id", "created_at", "duplicate", sqlite_where=_SHIPPED, postgresql_where=_SHIPPED),
        Index(None, "created_at", sqlite_where=_SHIPPED, postgresql_where=_SHIPPED),
        Index(None, "agent_id", "project", sqlite_where=_SHIPPED, postgresql_where=_SHIPPED),
    )

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    # None for what was shipped outside any run.
    run_key: Mapped[str | None]
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    # shipped, read, or found in a search. For a message: given by a heartbeat, or told as news.
    relation: Mapped[str]
    # entry, file, table, decision or message.
    kind: Mapped[str]
    subject_id: Mapped[str]
    version: Mapped[int]
    title: Mapped[str]
    ref: Mapped[str | None]
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    duplicate: Mapped[bool]
    created_at: Mapped[datetime]


class Receipt(Base):
    """A set of decisions and knowledge, named by its hash. Most runs get the last one's set, and share its rows."""

    __tablename__ = "receipts"

    id: Mapped[str] = mapped_column(primary_key=True)


class ReceiptItem(Base):
    __tablename__ = "receipt_items"

    receipt_id: Mapped[str] = mapped_column(ForeignKey(Receipt.id), primary_key=True)
    subject_id: Mapped[str] = mapped_column(primary_key=True, index=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]


class RunSpan(Base):
    """An agent's runs that began in one month, from its start up to but not including `until`. See `spans`."""

    __tablename__ = "run_spans"
    __table_args__ = (Index(None, "agent_id", "until"), Index(None, "since", "agent_id"), {"info": {"derived": True}})

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    since: Mapped[datetime]
    until: Mapped[datetime]


class SpanRuns(Base):
    """How many of a span's runs are of one sort, and what they cost."""

    __tablename__ = "run_span_runs"
    __table_args__ = ({"info": {"derived": True}},)

    span_id: Mapped[int] = mapped_column(Serial, ForeignKey(RunSpan.id, ondelete="CASCADE"), primary_key=True)
    project: Mapped[str] = mapped_column(ProjectSlug, primary_key=True)
    status: Mapped[str] = mapped_column(primary_key=True)
    # These two are empty for none.
    surface: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    has_cost: Mapped[bool] = mapped_column(primary_key=True)
    has_tokens: Mapped[bool] = mapped_column(primary_key=True)
    runs: Mapped[int]
    cost_usd: Mapped[float]


class SpanGiven(Base):
    """How many of a span's runs were given a version and no later one, and when the last that was given it began."""

    __tablename__ = "run_span_given"
    __table_args__ = ({"info": {"derived": True}},)

    subject_id: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    span_id: Mapped[int] = mapped_column(
        Serial, ForeignKey(RunSpan.id, ondelete="CASCADE"), primary_key=True, index=True
    )
    runs: Mapped[int]
    last_at: Mapped[datetime]
