"""Whether an entry's title was given, or made from its text, and finding the latest entry that a filing repeats."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("entry_versions", sa.Column("title_given", sa.Boolean(), nullable=True))
    op.drop_index(op.f("ix_entries_fingerprint"), "entries")
    columns = ["fingerprint", "filed_by", "project", "created_at", "id"]
    op.create_index(op.f("ix_entries_fingerprint_filed_by_project_created_at_id"), "entries", columns)
