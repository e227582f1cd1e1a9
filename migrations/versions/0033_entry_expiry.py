"""When an entry stops being true."""

import sqlalchemy as sa
from alembic import op

revision = "0033"
down_revision = "0032"


def upgrade() -> None:
    for table in ("entries", "entry_versions"):
        op.add_column(table, sa.Column("expires_at", sa.DateTime(timezone=True), nullable=True))
