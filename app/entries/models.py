from datetime import datetime

from sqlalchemy import ColumnElement, ForeignKey, Index, UniqueConstraint, case, false, text
from sqlalchemy.ext.hybrid import hybrid_property
from sqlalchemy.orm import Mapped, mapped_column

from app.core.arguments.slugs import OWNER
from app.core.storage.columns import AgentSlug, Base, ProjectSlug
from app.core.storage.planning import mostly, partial_index

_CONCLUSIONS = text("trust = 'conclusion'")


class Entry(Base):
    """Repeats what lists need of the version that is served. The text is in `EntryVersion`."""

    __tablename__ = "entries"
    __allow_unmapped__ = True
    __table_args__ = (
        UniqueConstraint("ref", "project"),
        Index(None, "status", "updated_at", "id"),
        Index(None, "project", "updated_at"),
        Index(None, "author", "updated_at"),
        Index(None, "fingerprint", "filed_by", "project", "created_at", "id"),
        # These begin with `status` too, or SQLite would prefer the index of all entries to them.
        partial_index("ix_entries_knowledge", "trust = 'authoritative'", "status", "updated_at", "id"),
        partial_index("ix_entries_notes", "kind = 'note'", "status", "updated_at", "id"),
        partial_index(None, "expires_at IS NOT NULL", "status", "expires_at"),
        Index(
            "ix_entries_conclusions",
            *("author", "project", "status", "updated_at", "id"),
            sqlite_where=_CONCLUSIONS,
            postgresql_where=_CONCLUSIONS,
        ),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    ref: Mapped[str | None]
    # Of an imported note, as it was written. Its ref has lost the capitals and symbols.
    note_path: Mapped[str | None]
    # Where it was filed, and where its ref is unique. Knowledge may also be read from every other project.
    project: Mapped[str] = mapped_column(ProjectSlug)
    workspace_wide: Mapped[bool]
    # It was workspace-wide until the owner lowered its trust, and will be again if they raise it.
    lowered_from_workspace: Mapped[bool] = mapped_column(server_default=false())
    # active, archived or superseded.
    status: Mapped[str]
    kind: Mapped[str]
    title: Mapped[str]
    trust: Mapped[str]
    tags: Mapped[list[str]]
    author: Mapped[str] = mapped_column(AgentSlug)
    size: Mapped[int]
    # The version that is served, and the newest, which may be waiting for review or rejected.
    version: Mapped[int]
    latest_version: Mapped[int]
    pending_review: Mapped[bool]
    # Counts every change, with or without a new version, so that undo can tell if anything has happened since.
    revision: Mapped[int]
    # Of the call that first filed it, when that had no ref: how an exact repeat is recognised.
    fingerprint: Mapped[str | None]
    filed_by: Mapped[str] = mapped_column(AgentSlug)
    superseded_by: Mapped[str | None]
    # The version that last brought it back from being archived or superseded. The texts before it were put away.
    revived_in: Mapped[int | None]
    expires_at: Mapped[datetime | None]
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    # Not stored. The version and `shown_project` that readers had until `versions.serve` put another in its place.
    served_before: tuple[int, str | None] | None = None

    @property
    def is_held(self) -> bool:
        """Its only text repeats what the owner rejected as false, so nothing is served until they have decided."""
        return self.status == "archived" and self.pending_review and self.version == self.latest_version

    @property
    def is_knowledge(self) -> bool:
        return self.trust == "authoritative"

    @property
    def protected(self) -> bool:
        """An agent's change to it waits for the owner."""
        return self.is_knowledge or self.author == OWNER

    @property
    def shown_kind(self) -> str:
        return "knowledge" if self.is_knowledge else self.kind

    def status_at(self, now: datetime) -> str:
        return "expired" if self.status == "active" and self.expires_at and self.expires_at <= now else self.status

    @hybrid_property
    def shown_project(self) -> str | None:
        return None if self.workspace_wide else self.project

    @shown_project.inplace.expression
    @classmethod
    def _shown_project(cls) -> ColumnElement[str | None]:
        return case((~cls.workspace_wide, cls.project))


IS_ACTIVE = mostly(Entry.status == "active")


def is_current(now: datetime | ColumnElement[datetime]) -> ColumnElement[bool]:
    return IS_ACTIVE & (Entry.expires_at.is_(None) | (Entry.expires_at > now))


def has_status(status: str, now: datetime) -> ColumnElement[bool]:
    if status == "expired":
        return (Entry.status == "active") & (Entry.expires_at <= now)
    return is_current(now) if status == "active" else Entry.status == status


class EntryVersion(Base):
    __tablename__ = "entry_versions"

    entry_id: Mapped[str] = mapped_column(ForeignKey(Entry.id, ondelete="CASCADE"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    # accepted, pending (held back for review) or rejected.
    state: Mapped[str]
    kind: Mapped[str]
    title: Mapped[str]
    # False if the title was made from the text. Release 1.0.0 did not record it: read it with `titles.given_title`.
    title_given: Mapped[bool | None]
    trust: Mapped[str]
    tags: Mapped[list[str]]
    reasoning: Mapped[str | None]
    # Who wrote the text, and who made this version: the owner may change only its trust, say.
    author: Mapped[str] = mapped_column(AgentSlug)
    changed_by: Mapped[str] = mapped_column(AgentSlug)
    run_key: Mapped[str | None]
    # The trust that it gets if the owner approves it, when it waits for that.
    proposed_trust: Mapped[str | None]
    supersedes: Mapped[str | None]
    expires_at: Mapped[datetime | None]
    created_at: Mapped[datetime]
    # Last, so that SQLite reads the other columns without walking through a long text.
    content: Mapped[str]


class Attachment(Base):
    """A file or table that belongs to an entry."""

    __tablename__ = "attachments"

    entry_id: Mapped[str] = mapped_column(ForeignKey(Entry.id, ondelete="CASCADE"), primary_key=True)
    subject_id: Mapped[str] = mapped_column(primary_key=True, index=True)
    kind: Mapped[str]
    ref: Mapped[str]
    title: Mapped[str]
    project: Mapped[str] = mapped_column(ProjectSlug)
