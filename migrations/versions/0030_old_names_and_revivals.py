"""The old agent id under which a run was opened, and the version that brought an entry back."""

import sqlalchemy as sa
from alembic import op

revision = "0030"
down_revision = "0029"


def upgrade() -> None:
    op.add_column("runs", sa.Column("opened_as", sa.Text(), nullable=True))
    op.add_column("entries", sa.Column("revived_in", sa.Integer(), nullable=True))
