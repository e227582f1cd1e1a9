"""Runners, their agents and runs, what starts those, and a token for each run."""

import sqlalchemy as sa
from alembic import op

revision = "0028"
down_revision = "0027"

_TIME = sa.DateTime(timezone=True)
_JSON = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.add_column("keys", sa.Column("run_key", sa.Text(), nullable=True))
    op.create_index("ix_keys_run_key", "keys", ["run_key"])
    op.create_table(
        "runners",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("instance", sa.Text(), nullable=True),
        sa.Column("max_parallel", sa.Integer(), nullable=False),
        sa.Column("seen_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_runners"),
    )
    op.create_table(
        "runner_agents",
        sa.Column("runner_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("accept_from", _JSON, nullable=False),
        sa.Column("max_usd", sa.Double(), nullable=True),
        sa.Column("schedule", sa.Text(), nullable=True),
        sa.Column("next_at", _TIME, nullable=True),
        sa.Column("run_now_at", _TIME, nullable=True),
        sa.Column("held_for", sa.Text(), nullable=True),
        sa.Column("holds", sa.Integer(), nullable=False),
        sa.Column("held_until", _TIME, nullable=True),
        sa.ForeignKeyConstraint(["runner_id"], ["runners.id"], name="fk_runner_agents_runner_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("runner_id", "name", name="pk_runner_agents"),
    )
    op.create_index("ix_runner_agents_agent_id", "runner_agents", ["agent_id"])
    op.create_table(
        "runner_runs",
        sa.Column("run_key", sa.Text(), nullable=False),
        sa.Column("runner_id", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.Text(), nullable=True),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("hops", sa.Integer(), nullable=False),
        sa.Column("max_usd", sa.Double(), nullable=True),
        sa.Column("gave_up", sa.Boolean(), nullable=False),
        sa.Column("ended_at", _TIME, nullable=True),
        sa.Column("session_id", sa.Text(), nullable=True),
        sa.Column("branch", _JSON, nullable=True),
        sa.ForeignKeyConstraint(["run_key"], ["runs.id"], name="fk_runner_runs_run_key", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_key", name="pk_runner_runs"),
    )
    op.create_index("ix_runner_runs_subject_id", "runner_runs", ["subject_id"])
    op.create_index("ix_runner_runs_thread", "runner_runs", ["thread"])
    live = sa.text("ended_at IS NULL")
    op.create_index(
        "ix_runner_runs_runner_id_agent_id",
        "runner_runs",
        ["runner_id", "agent_id"],
        sqlite_where=live,
        postgresql_where=live,
    )
    op.create_table(
        "start_causes",
        sa.Column("subject_id", sa.Text(), nullable=False),
        sa.Column("agent_id", sa.Text(), nullable=False),
        sa.Column("starts", sa.Integer(), nullable=False),
        sa.Column("asked_through", sa.BigInteger(), nullable=True),
        sa.Column("approved_through", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("subject_id", "agent_id", name="pk_start_causes"),
    )
