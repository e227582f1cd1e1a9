"""What tells an imported file from a copy of it. Earlier rows have none."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("imports", sa.Column("stamp", sa.Text(), nullable=True))
