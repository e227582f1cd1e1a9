"""Large imports are stored in steps, and an agent's write to a table can wait for the owner."""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("tables", sa.Column("importing", sa.Text(), nullable=True))
    op.create_table(
        "table_proposals",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("table_id", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("write", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["table_id"], ["tables.id"], name=op.f("fk_table_proposals_table_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_table_proposals")),
    )
    op.create_index(op.f("ix_table_proposals_table_id"), "table_proposals", ["table_id"], unique=False)
