"""Asks, the links that answer them, and where and how an answer is posted."""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "asks",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("run_key", sa.Text(), nullable=True),
        sa.Column("task_id", sa.Text(), nullable=True),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("default", sa.Text(), nullable=True),
        sa.Column("draft", sa.Text(), nullable=True),
        sa.Column("expires_at", _TIME, nullable=True),
        sa.Column("resume_url", sa.Text(), nullable=True),
        sa.Column("created_at", _TIME, nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("option", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("edited_draft", sa.Text(), nullable=True),
        sa.Column("ended_at", _TIME, nullable=True),
        sa.Column("acknowledged_at", _TIME, nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_asks"),
    )
    op.create_index("ix_asks_task_id", "asks", ["task_id"])
    op.create_index("ix_asks_status_expires_at", "asks", ["status", "expires_at"])
    unheard = sa.text("acknowledged_at IS NULL")
    op.create_index(
        "ix_asks_agent_id_status", "asks", ["agent_id", "status"], sqlite_where=unheard, postgresql_where=unheard
    )
    op.create_table(
        "answer_links",
        sa.Column("secret_hash", sa.Text(), nullable=False),
        sa.Column("ask_id", sa.Text(), nullable=False),
        sa.Column("destination_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("secret_hash", name="pk_answer_links"),
        sa.ForeignKeyConstraint(["ask_id"], ["asks.id"], name="fk_answer_links_ask_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["destination_id"], ["destinations.id"], name="fk_answer_links_destination_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_answer_links_ask_id", "answer_links", ["ask_id"])
    op.create_index("ix_answer_links_destination_id", "answer_links", ["destination_id"])
    op.add_column("destinations", sa.Column("answer_links", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("outbox", sa.Column("resumes", sa.Text(), nullable=True))
    op.add_column("outbox", sa.Column("signing_secret", sa.Text(), nullable=True))
    op.add_column("agents", sa.Column("resume_origin", sa.Text(), nullable=True))
    op.add_column("agents", sa.Column("resume_secret", sa.Text(), nullable=True))
