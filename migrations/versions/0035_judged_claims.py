"""The claims that the owner has rejected."""

import sqlalchemy as sa
from alembic import op

revision = "0035"
down_revision = "0034"


def upgrade() -> None:
    op.create_table(
        "judged_claims",
        sa.Column("item_id", sa.Text(), nullable=False),
        sa.Column("statements", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["item_id"], ["inbox_items.id"], name=op.f("fk_judged_claims_item_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("item_id", name=op.f("pk_judged_claims")),
    )
