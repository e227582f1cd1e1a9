from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug
from app.runs.models import Run

# The topic on which runners wait.
TOPIC = "runners"
OFFLINE_AFTER = timedelta(seconds=60)
_LIVE = text("ended_at IS NULL")


class Runner(Base):
    __tablename__ = "runners"

    # The runner chooses it, and keeps it in its home folder.
    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    key_id: Mapped[str]
    # Changes with each start of its process. None once it has said goodbye.
    instance: Mapped[str | None]
    max_parallel: Mapped[int]
    seen_at: Mapped[datetime]

    def is_online(self, now: datetime) -> bool:
        return self.instance is not None and now - self.seen_at < OFFLINE_AFTER


class Posting(Base):
    """An agent that a runner's file names."""

    __tablename__ = "runner_agents"

    runner_id: Mapped[str] = mapped_column(ForeignKey(Runner.id, ondelete="CASCADE"), primary_key=True)
    # As the file has it, which a rename in Orbit does not change.
    name: Mapped[str] = mapped_column(primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug, index=True)
    project: Mapped[str] = mapped_column(ProjectSlug)
    kind: Mapped[str]
    # `owner` and scopes.
    accept_from: Mapped[list[str]]
    max_usd: Mapped[float | None]
    model: Mapped[str | None]
    schedule: Mapped[str | None]
    # The agent's own `due_at` will not do, since any run answers that.
    next_at: Mapped[datetime | None]
    run_now_at: Mapped[datetime | None]
    # usage_limit or lapsed_sign_in, how many runs in a row have met it, and until when nothing is started.
    held_for: Mapped[str | None]
    holds: Mapped[int] = mapped_column(default=0)
    held_until: Mapped[datetime | None]

    @property
    def surface(self) -> str:
        return "runner" if self.kind == "command" else self.kind


class Launch(Base):
    """A run that a runner was given."""

    __tablename__ = "runner_runs"
    __table_args__ = (Index(None, "runner_id", "agent_id", sqlite_where=_LIVE, postgresql_where=_LIVE),)

    run_key: Mapped[str] = mapped_column(ForeignKey(Run.id, ondelete="CASCADE"), primary_key=True)
    runner_id: Mapped[str]
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    # The posting's.
    name: Mapped[str]
    # task, message, answer, schedule or run_now, and for the first three its id.
    reason: Mapped[str]
    subject_id: Mapped[str | None] = mapped_column(index=True)
    # Runs with the same thread share a session and a worktree. It is the id of a task, or of the first run.
    thread: Mapped[str] = mapped_column(index=True)
    # How many runs in a row were started by a message from the one before.
    hops: Mapped[int]
    max_usd: Mapped[float | None]
    # The agent closed its run as failed. The run stays open until its process has ended.
    gave_up: Mapped[bool] = mapped_column(default=False)
    # When its process was known to be gone.
    ended_at: Mapped[datetime | None]
    session_id: Mapped[str | None]
    # A `schemas.Branch`.
    branch: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)

    @property
    def task_id(self) -> str | None:
        return self.subject_id if self.reason == "task" else None


class Cause(Base):
    """What is known of a task, message or answer as a reason to start one agent."""

    __tablename__ = "start_causes"

    subject_id: Mapped[str] = mapped_column(primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug, primary_key=True)
    # Not counted for a task, which has its attempts.
    starts: Mapped[int] = mapped_column(default=0)
    # The id of the task's last note when the owner was asked, and when they approved: 0 if it had none.
    asked_through: Mapped[int | None] = mapped_column(BigInteger)
    approved_through: Mapped[int | None] = mapped_column(BigInteger)
