"""Whether an entry's title was given, or made from its text."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("entry_versions", sa.Column("title_given", sa.Boolean(), nullable=True))
