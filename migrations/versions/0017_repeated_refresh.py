"""What lets an OAuth refresh be repeated, how long a client's document is kept, and whose key a merged key was."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("oauth_grants", sa.Column("previous_hash", sa.Text(), nullable=True))
    op.add_column("oauth_grants", sa.Column("salt", sa.Text(), nullable=True))
    op.add_column("oauth_clients", sa.Column("fresh_until", sa.DateTime(timezone=True), nullable=True))
    op.add_column("keys", sa.Column("merged_from", sa.Text(), nullable=True))
