"""Sources, corrections and their marks, and news for open runs."""

import sqlalchemy as sa
from alembic import op

revision = "0032"
down_revision = "0031"

_TIME = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "citations",
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("source_id", sa.Text(), nullable=True),
        sa.Column("source_version", sa.Integer(), nullable=True),
        sa.Column("url", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("item_id", "version", "position", name="pk_citations"),
    )
    op.create_index("ix_citations_source_id", "citations", ["source_id"])
    op.create_table(
        "corrections",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("how", sa.Text(), nullable=False),
        sa.Column("ended_it", sa.Boolean(), nullable=False),
        sa.Column("successor_id", sa.Text(), nullable=True),
        sa.Column("project", sa.Text(), nullable=True),
        sa.Column("scope", sa.Text(), nullable=True),
        sa.Column("changes", sa.JSON(), nullable=False),
        sa.Column("cited_until", sa.Integer(), nullable=False),
        sa.Column("since", _TIME, nullable=True),
        sa.Column("spared_author", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("cause_id", sa.Text(), nullable=True),
        sa.Column("item_id", sa.Text(), nullable=True),
        sa.Column("task_ids", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_corrections"),
    )
    for column in ("subject_id", "successor_id", "cause_id", "created_at"):
        op.create_index(f"ix_corrections_{column}", "corrections", [column])
    op.create_table(
        "outdated_marks",
        sa.Column("correction_id", sa.Text(), nullable=False),
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("change", sa.Integer(), nullable=True),
        sa.Column("quote", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("task_id", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("correction_id", "item_id", name="pk_outdated_marks"),
        sa.ForeignKeyConstraint(
            ["correction_id"], ["corrections.id"], name="fk_outdated_marks_correction_id", ondelete="CASCADE"
        ),
    )
    op.create_index("ix_outdated_marks_state_item_id", "outdated_marks", ["state", "item_id"])
    op.create_table(
        "untold_news",
        sa.Column("run_key", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.Text(), nullable=False),
        sa.Column("created_at", _TIME, nullable=False),
        sa.PrimaryKeyConstraint("run_key", "subject_id", name="pk_untold_news"),
    )
    op.add_column("uploads", sa.Column("sources", sa.JSON(none_as_null=True), nullable=True))
