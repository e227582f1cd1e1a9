from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base, ProjectSlug


class SyncedFolder(Base):
    __tablename__ = "synced_folders"

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str] = mapped_column(ProjectSlug)
    # Where it was last seen. It keeps its id when it moves.
    machine: Mapped[str]
    path: Mapped[str]
    inode: Mapped[str]
    trust: Mapped[str | None]
    exclude: Mapped[list[str]]
    # A checksum of its `.orbitignore` files.
    rules: Mapped[str]
    # Counts the writes, so that changes which were worked out from an earlier state are refused.
    revision: Mapped[int]
    created_at: Mapped[datetime]


class SyncedItem(Base):
    """A file as it was last synced. It outlives a purge of its entry, so that the same text does not come back."""

    __tablename__ = "synced_items"

    # Of the entry or file.
    id: Mapped[str] = mapped_column(primary_key=True)
    folder_id: Mapped[str] = mapped_column(ForeignKey(SyncedFolder.id, ondelete="CASCADE"), index=True)
    path: Mapped[str]
    sha256: Mapped[str]
    # Whatever tells the command that the file has not been touched, so that it need not be read.
    stamp: Mapped[str]
    # present, gone or withdrawn.
    state: Mapped[str]
    # The `--trust` that it was last given. A trust that the owner has set since stands until that option changes.
    trust: Mapped[str | None]
    # `subjects.mark` just after sync archived it. Any other archiving is the owner's.
    archived_as: Mapped[str | None]
    # A withdrawn entry and its versions, which are then in no other table.
    withdrawn: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
