"""Ping URLs, and whether an agent's results are reviewed and how long its history is kept."""

import sqlalchemy as sa
from alembic import op

revision = "0029"
down_revision = "0028"


def upgrade() -> None:
    op.add_column("agents", sa.Column("review_results", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("agents", sa.Column("keep_days", sa.Integer(), nullable=True))
    op.create_table(
        "ping_urls",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("id", "secret_hash", "agent_id")),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("revoked_at", sa.DateTime(timezone=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ping_urls")),
        sa.UniqueConstraint("secret_hash", name=op.f("uq_ping_urls_secret_hash")),
    )
    op.create_table(
        "ping_starts",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("agent_id", "rid", "run_key")),
        sa.PrimaryKeyConstraint("agent_id", "rid", name=op.f("pk_ping_starts")),
        sa.ForeignKeyConstraint(["run_key"], ["runs.id"], name=op.f("fk_ping_starts_run_key"), ondelete="CASCADE"),
    )
    op.create_index(op.f("ix_ping_starts_run_key"), "ping_starts", ["run_key"])
