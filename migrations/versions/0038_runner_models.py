"""The model that a runner's file names for an agent, whose price its limits need."""

import sqlalchemy as sa
from alembic import op

revision = "0038"
down_revision = "0037"


def upgrade() -> None:
    op.add_column("runner_agents", sa.Column("model", sa.Text(), nullable=True))
