from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText

STANDING = "standing"


class Citation(Base):
    """One source of one version of an entry, decision or file."""

    __tablename__ = "citations"

    item_id: Mapped[str] = mapped_column(primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    # Either an id with its version, or a URL.
    source_id: Mapped[str | None] = mapped_column(index=True)
    source_version: Mapped[int | None]
    url: Mapped[str | None]


class Correction(Base):
    """A change by the owner to what an entry or a decision says."""

    __tablename__ = "corrections"

    id: Mapped[str] = mapped_column(primary_key=True)
    subject_id: Mapped[str] = mapped_column(index=True)
    # The version that was wrong.
    version: Mapped[int]
    # edited, superseded, rejected, withdrawn, or overruled in a conflict.
    how: Mapped[str]
    # Whether the subject as a whole stopped standing, so that restoring it undoes this.
    ended_it: Mapped[bool]
    # What says it rightly now, if that is another item.
    successor_id: Mapped[str | None] = mapped_column(index=True)
    # Who could read the wrong version: its project, or None for all, and a decision's scope.
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    scope: Mapped[str | None] = mapped_column(ScopeText)
    # Each a `corrections.matching.changes.Change`. Empty once the subject has been purged.
    changes: Mapped[list[dict[str, Any]]] = mapped_column(JSON)
    # Citations of this version and earlier ones are outdated. 0 if readers were never given the wrong one.
    cited_until: Mapped[int]
    # When it takes back another correction: only what was written since that one is outdated.
    since: Mapped[datetime | None]
    # An author whose other items may say the same, as the issues of a daily report do.
    spared_author: Mapped[str | None] = mapped_column(AgentSlug)
    # standing, dismissed or undone.
    state: Mapped[str]
    # The Inbox item whose resolution made it, and the one that lists its marks.
    cause_id: Mapped[str | None] = mapped_column(index=True)
    item_id: Mapped[str | None]
    # Every task that sent its items back, since those quote it.
    task_ids: Mapped[list[str]]
    created_at: Mapped[datetime] = mapped_column(index=True)


class Mark(Base):
    __tablename__ = "outdated_marks"
    __table_args__ = (Index(None, "state", "item_id"),)

    correction_id: Mapped[str] = mapped_column(ForeignKey(Correction.id, ondelete="CASCADE"), primary_key=True)
    item_id: Mapped[str] = mapped_column(primary_key=True)
    # The item's version that was last found to be outdated.
    version: Mapped[int]
    # Which of the correction's changes it repeats, and in what words. None for an item that only cites the subject.
    change: Mapped[int | None]
    quote: Mapped[str | None]
    # standing, updated, retired with its item, dismissed, undone, covered by another correction's mark, or mistaken:
    # the inference model saw no repeat.
    state: Mapped[str]
    task_id: Mapped[str | None]
