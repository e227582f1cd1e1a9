from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText, Serial
from app.core.storage.planning import partial_index

FINISHED = ("done", "failed", "cancelled")


def _partial(name: str, condition: str, *columns: str) -> Index:
    return partial_index(f"ix_tasks_{name}", condition, *columns)


class Task(Base):
    __tablename__ = "tasks"
    __table_args__ = (
        _partial("ready", "queue = 'ready'", "assignee", "project", "place", "id"),
        _partial("later", "queue = 'later'", "not_before"),
        _partial("due", "finished_at IS NULL AND due IS NOT NULL", "due"),
        _partial("unfinished", "finished_at IS NULL", "created_by", "fingerprint"),
        _partial("ref", "ref IS NOT NULL", "ref"),
        _partial("parent", "parent_id IS NOT NULL", "parent_id"),
        _partial("previous", "previous_id IS NOT NULL", "previous_id"),
        _partial("run", "run_key IS NOT NULL", "run_key"),
        _partial("finished", "finished_at IS NOT NULL", "finished_at", "id", "status", "inbox_kind"),
        _partial("live", "finished_at IS NULL OR inbox_kind IS NOT NULL", "place", "id"),
        Index(None, "updated_at", "id"),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    ref: Mapped[str | None]
    title: Mapped[str]
    details: Mapped[str | None]
    # A hash of the title and details, by which a repeated task is found.
    fingerprint: Mapped[str]
    project: Mapped[str] = mapped_column(ProjectSlug)
    # A scope, or `owner`.
    assignee: Mapped[str] = mapped_column(ScopeText)
    priority: Mapped[str]
    due: Mapped[datetime | None]
    not_before: Mapped[datetime | None]
    parent_id: Mapped[str | None]
    review: Mapped[bool]
    repeat: Mapped[str | None]
    # The task that this one repeats.
    previous_id: Mapped[str | None]
    # An agent's id, or `owner`.
    created_by: Mapped[str] = mapped_column(AgentSlug)
    # One more than that of the task which its creator held when adding it.
    depth: Mapped[int]

    status: Mapped[str]
    # The claims that came to nothing since it was added or reopened.
    attempts: Mapped[int]
    # The agent and run that hold it, finished it, or lost it and may still finish it.
    holder: Mapped[str | None] = mapped_column(AgentSlug)
    run_key: Mapped[str | None]
    # The note that it was finished or handed in with.
    outcome: Mapped[str | None]
    entry_id: Mapped[str | None]
    # How many claims and asks it has ever had. A claim need not look for what there is none of.
    claims: Mapped[int]
    asks: Mapped[int]
    pending_asks: Mapped[int]
    # The messages that told its creator of its end. A purge erases them.
    message_ids: Mapped[list[str]]
    # How many wakes in a row led to it. None if it may wake nobody, since its assignee was out of the key's reach.
    hops: Mapped[int | None]

    # These follow from the rest, and `settling.settle` keeps them so.
    # Whether one of its own blockers, or of a task above it, is not done.
    blocked: Mapped[bool]
    # `ready`; `later` if only `not_before` stands in the way; else None.
    queue: Mapped[str | None]
    # Priority, due time and age as digits, so that the best task sorts first.
    place: Mapped[str]
    ready_at: Mapped[datetime | None]
    # The kind of the Inbox item that asks the owner to act on it.
    inbox_kind: Mapped[str | None]
    # What the owner was told holds it up: blocked, overdue or nobody.
    stalled: Mapped[str | None]

    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]

    @property
    def finished(self) -> bool:
        return self.status in FINISHED

    def ready_by(self, now: datetime) -> bool:
        """It is ready from `not_before` on, before the sweep has moved it to that queue."""
        return self.queue == "ready" or (self.queue == "later" and (self.not_before or now) <= now)


# Unfinished, or waiting for the owner. However many tasks pile up, these are few, and they have an index.
IS_LIVE = Task.finished_at.is_(None) | Task.inbox_kind.is_not(None)


class Blocker(Base):
    __tablename__ = "task_blockers"

    task_id: Mapped[str] = mapped_column(ForeignKey(Task.id, ondelete="CASCADE"), primary_key=True)
    blocker_id: Mapped[str] = mapped_column(ForeignKey(Task.id, ondelete="CASCADE"), primary_key=True, index=True)


class Note(Base):
    """Something that was written about a task, or the record of an edit."""

    __tablename__ = "task_notes"

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    task_id: Mapped[str] = mapped_column(ForeignKey(Task.id, ondelete="CASCADE"), index=True)
    # `note`, or `edit` with the names of the fields as its text.
    kind: Mapped[str]
    author: Mapped[str] = mapped_column(AgentSlug)
    text: Mapped[str]
    created_at: Mapped[datetime]


class Claim(Base):
    """One run's turn at a task."""

    __tablename__ = "task_claims"

    task_id: Mapped[str] = mapped_column(ForeignKey(Task.id, ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    run_key: Mapped[str] = mapped_column(index=True)
    # done, failed, cancelled, handed_back, lost (its run ended) or taken_away. None while it lasts.
    outcome: Mapped[str | None]
    started_at: Mapped[datetime] = mapped_column(index=True)
    ended_at: Mapped[datetime | None]
