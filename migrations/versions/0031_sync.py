"""Synced folders, the places of notes, and the links between them."""

import posixpath
import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0031"
down_revision = "0030"


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=nullable) for name in names]


def upgrade() -> None:
    op.create_table(
        "synced_folders",
        *_texts("id", "project", "machine", "path", "inode", "rules"),
        *_texts("trust", nullable=True),
        sa.Column("exclude", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_synced_folders")),
    )
    op.create_table(
        "synced_items",
        *_texts("id", "folder_id", "path", "sha256", "stamp", "state"),
        *_texts("trust", "archived_as", nullable=True),
        sa.Column("withdrawn", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_synced_items")),
        sa.ForeignKeyConstraint(
            ["folder_id"], ["synced_folders.id"], name=op.f("fk_synced_items_folder_id"), ondelete="CASCADE"
        ),
    )
    op.create_index(op.f("ix_synced_items_folder_id"), "synced_items", ["folder_id"])
    op.create_table(
        "mentions",
        *_texts("entry_id", "kind", "target", "name"),
        sa.PrimaryKeyConstraint("entry_id", "kind", "target", name=op.f("pk_mentions")),
        sa.ForeignKeyConstraint(["entry_id"], ["entries.id"], name=op.f("fk_mentions_entry_id"), ondelete="CASCADE"),
    )
    op.create_index(op.f("ix_mentions_name"), "mentions", ["name"])
    places = op.create_table(
        "places",
        *_texts("subject_id", "root", "folder", "key", "name"),
        sa.PrimaryKeyConstraint("subject_id", name=op.f("pk_places")),
    )
    op.create_index(op.f("ix_places_name"), "places", ["name"])
    imported = op.get_bind().execute(sa.text("SELECT subject_id, folder, path FROM imports")).all()
    op.bulk_insert(places, [_place(*row) for row in imported])
    op.execute(
        "INSERT INTO jobs (kind, subject_id, run_at, attempts) SELECT 'find_links', id, entries.created_at, 0 "
        "FROM entries JOIN entry_versions ON entry_id = id AND entry_versions.version = entries.version "
        "WHERE content LIKE '%[[%' OR content LIKE '%](%' OR content LIKE '%alias%'"
    )


def _place(subject_id: str, root: str, path: str) -> dict[str, str]:
    key = re.sub(r"\.(md|markdown|txt)$", "", unicodedata.normalize("NFC", " ".join(path.split())).casefold())
    name = posixpath.basename(key)[:500]
    return {"subject_id": subject_id, "root": root, "folder": posixpath.dirname(path), "key": key, "name": name}
