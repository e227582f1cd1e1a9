from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, ColumnElement, ForeignKey, Index, UniqueConstraint
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug

# The `until` of a row that is in the newest version. Not NULL, so that it can be part of the primary key.
CURRENT = 2**31 - 1

Cells = dict[str, Any]


class Table(Base):
    __tablename__ = "tables"
    __table_args__ = (UniqueConstraint("project", "ref"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[str] = mapped_column(ProjectSlug)
    ref: Mapped[str]
    title: Mapped[str]
    key: Mapped[str | None]
    # Of rows from release 1.0.0 whose key differs from another's only in unseen characters. They match as spelled.
    twin_keys: Mapped[list[str] | None]
    columns: Mapped[list[str]]
    version: Mapped[int]
    row_count: Mapped[int]
    # The highest position that a current row may have. New rows go after it.
    last_position: Mapped[int] = mapped_column(BigInteger)
    created_by: Mapped[str] = mapped_column(AgentSlug)
    updated_by: Mapped[str] = mapped_column(AgentSlug)
    created_at: Mapped[datetime]
    updated_at: Mapped[datetime]
    archived_at: Mapped[datetime | None]
    # Set while an import stores the next version's rows. See `staging`. A new table has version 0 until then.
    importing: Mapped[str | None]


class TableVersion(Base):
    """One write: who made it, what it did, and the table's shape afterwards."""

    __tablename__ = "table_versions"

    table_id: Mapped[str] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    mode: Mapped[str]
    key: Mapped[str | None]
    columns: Mapped[list[str]]
    inserted: Mapped[int]
    updated: Mapped[int]
    deleted: Mapped[int]
    skipped: Mapped[int]
    row_count: Mapped[int]
    author: Mapped[str] = mapped_column(AgentSlug)
    run_key: Mapped[str | None]
    created_at: Mapped[datetime]


class TableRow(Base):
    """One state of a row, which holds in the versions from `since` up to but not including `until`."""

    __tablename__ = "table_rows"
    __table_args__ = (Index(None, "table_id", "since", "position"), Index(None, "handle", unique=True))

    table_id: Mapped[str] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    until: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    since: Mapped[int]
    # While the row is current: its table and its key, or its position in a table with no key. Writes find rows by this
    # column alone, which leaves Postgres no slower index to pick while its statistics lag behind a growing table.
    handle: Mapped[str | None]
    cells: Mapped[dict[str, Any]]
    # The cells as filters and ordering see them. See `comparing`.
    compared: Mapped[dict[str, str]] = mapped_column(JSON().with_variant(JSONB(), "postgresql"))
    # How this state began: `inserted`, `updated`, or `moved` to another position with the same cells.
    origin: Mapped[str]
    # The position of the state that it took over from.
    came_from: Mapped[int | None] = mapped_column(BigInteger)
    # Whether it ended with no state to take over.
    deleted: Mapped[bool]


class TablePart(Base):
    """A stretch of a table's rows that is a document in the search index, or is about to be. See `indexing`."""

    __tablename__ = "table_parts"

    table_id: Mapped[str] = mapped_column(ForeignKey("tables.id"), primary_key=True)
    part: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    # Set while the index is behind, to a new value at each change.
    stale: Mapped[str | None]


class TableProposal(Base):
    """An agent's write that waits for the owner. See `proposals`."""

    __tablename__ = "table_proposals"

    id: Mapped[str] = mapped_column(primary_key=True)
    table_id: Mapped[str] = mapped_column(ForeignKey("tables.id"), index=True)
    author: Mapped[str] = mapped_column(AgentSlug)
    # The rows and the options.
    write: Mapped[dict[str, Any]]


def rows_before_import(table: Table) -> ColumnElement[bool]:
    """The newest version's rows, of which an import that is under way may have ended some."""
    held = TableRow.until.in_([table.version + 1, CURRENT]) & (TableRow.since <= table.version)
    return (TableRow.table_id == table.id) & held
