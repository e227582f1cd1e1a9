"""The path that a note was imported from, by whose words search finds it. The job of 0026 indexes the stored ones."""

import sqlalchemy as sa
from alembic import op

revision = "0034"
down_revision = "0033"


def upgrade() -> None:
    for table in ("entries", "search_documents"):
        op.add_column(table, sa.Column("note_path", sa.Text(), nullable=True))
        op.execute(
            f"UPDATE {table} SET note_path = (SELECT path FROM imports WHERE subject_id = {table}.id) "
            "WHERE id IN (SELECT subject_id FROM imports) AND id IN (SELECT id FROM entries)"
        )
