"""Why an agent is paused, its starts while it is, and when a run that was reported late really ended."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("runs", sa.Column("reported_end", sa.DateTime(timezone=True), nullable=True))
    op.add_column("agents", sa.Column("turned_away_at", sa.DateTime(timezone=True), nullable=True))
    op.add_column("agents", sa.Column("over_budget_in", sa.Text(), nullable=False, server_default=""))
    # The problem stands, even if it was dismissed, for as long as the pause that it caused.
    op.execute(
        """
        UPDATE agents SET over_budget_in = coalesce((
            SELECT substr(CAST(max(standing_since) AS TEXT), 1, 7) FROM inbox_items
            WHERE kind = 'over_budget' AND agent_id = agents.id
        ), '') WHERE paused
        """
    )
