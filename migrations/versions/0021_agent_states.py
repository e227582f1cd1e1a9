"""What an agent keeps between runs, and indexes for its last success and its latest conclusions."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "agent_states",
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("state", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("agent_id", "project", name="pk_agent_states"),
    )
    _partial_index("ix_runs_completed", "runs", ["project", "agent_id", "status", "started_at"], "status = 'completed'")
    _partial_index(
        "ix_entries_conclusions", "entries", ["author", "project", "status", "updated_at", "id"], "trust = 'conclusion'"
    )


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
