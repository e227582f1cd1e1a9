"""Who made each change in the feed, and who resolved each Inbox item. Earlier rows have neither."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    for table, column in (("feed", "principal"), ("feed", "key_id"), ("inbox_items", "resolved_by")):
        op.add_column(table, sa.Column(column, sa.Text(), nullable=True))
