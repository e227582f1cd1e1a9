"""Verdicts as messages, the owner's reason for one, and whom to tell that a question went unanswered."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("inbox_items", sa.Column("reason", sa.Text(), nullable=True))
    op.add_column("messages", sa.Column("about", sa.Text(), nullable=True))
    op.add_column("messages", sa.Column("verdict", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("deliveries", sa.Column("report_to", sa.Text(), nullable=True))
    op.create_index("ix_messages_about", "messages", ["about"])
    op.create_index("ix_deliveries_report_to", "deliveries", ["report_to"])
