"""Prices, a run's model and kinds of tokens, and a project's budget."""

import sqlalchemy as sa
from alembic import op

revision = "0027"
down_revision = "0026"


def upgrade() -> None:
    rates = ("input_usd", "cached_usd", "cache_write_usd", "output_usd", "blended_usd")
    op.create_table(
        "prices",
        sa.Column("model", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Double(), nullable=True) for name in rates),
        sa.Column("updated_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("model", name=op.f("pk_prices")),
    )
    for name in ("input_tokens", "cached_tokens", "cache_write_tokens", "output_tokens"):
        op.add_column("runs", sa.Column(name, sa.BigInteger(), nullable=True))
    op.add_column("runs", sa.Column("model", sa.Text(), nullable=True))
    op.add_column("runs", sa.Column("priced_as", sa.Text(), nullable=True))
    op.add_column("agents", sa.Column("model", sa.Text(), nullable=True))
    op.add_column("agents", sa.Column("uses_model", sa.Boolean(), nullable=True))
    op.add_column("projects", sa.Column("monthly_budget_usd", sa.Double(), nullable=True))
    op.add_column("projects", sa.Column("over_budget_in", sa.Text(), nullable=True))
    op.execute(
        "UPDATE agents SET uses_model = true WHERE id IN (SELECT agent_id FROM runs WHERE cost_usd > 0 OR tokens > 0)"
    )
