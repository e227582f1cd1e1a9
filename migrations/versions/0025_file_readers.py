"""Which readers gave a file its text. Earlier rows have none, so their files are read again."""

import sqlalchemy as sa
from alembic import op

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.add_column("file_versions", sa.Column("readers", sa.Integer(), nullable=True))
    op.add_column("file_versions", sa.Column("other_spellings", sa.Text(), nullable=True))
