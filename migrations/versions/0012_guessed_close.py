"""A close without a run_id that went to a newer run, remembered on the older one."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("runs", sa.Column("guessed_close", sa.JSON(none_as_null=True), nullable=True))
