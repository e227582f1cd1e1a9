from datetime import datetime

from sqlalchemy import UniqueConstraint, true
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, Serial

DEFAULT_GRACE_SECONDS = 600


class Agent(Base):
    __tablename__ = "agents"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str | None]
    role: Mapped[str | None]
    department: Mapped[str | None]
    project: Mapped[str | None] = mapped_column(ProjectSlug)
    surface: Mapped[str | None]
    cadence: Mapped[str | None]
    reports_to: Mapped[str | None] = mapped_column(AgentSlug)
    # seen (it only ever called), onboarding (declared) or live (ready).
    stage: Mapped[str] = mapped_column(default="seen")
    paused: Mapped[bool] = mapped_column(default=False)
    # The month, such as 2031-01, whose budget paused it. Empty if it is not paused, or the owner paused it.
    over_budget_in: Mapped[str] = mapped_column(default="", server_default="")
    # When it last tried to open a run while it was paused.
    turned_away_at: Mapped[datetime | None]
    archived: Mapped[bool] = mapped_column(default=False)
    instructions: Mapped[str] = mapped_column(default="")
    instructions_version: Mapped[int] = mapped_column(default=0)
    schedule: Mapped[str | None]
    # None follows the workspace's zone.
    timezone: Mapped[str | None]
    grace_seconds: Mapped[int] = mapped_column(default=DEFAULT_GRACE_SECONDS)
    timeout_seconds: Mapped[int] = mapped_column(default=1800)
    # The earliest scheduled time that no run has answered yet.
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    alert_on_empty: Mapped[bool] = mapped_column(default=True)
    review_results: Mapped[bool] = mapped_column(default=True, server_default=true())
    # For how long its runs, events and exploratory results are kept. None is for ever.
    keep_days: Mapped[int | None]
    monthly_budget_usd: Mapped[float | None]
    # What its runs are priced as when they name no model.
    model: Mapped[str | None]
    # Whether a run with no cost is missing from totals. While it is None, the run's surface decides.
    uses_model: Mapped[bool | None]
    wake_url: Mapped[str | None]
    # What an ask's resume_url must be under, and the secret that signs the calls there. Both are set, or neither.
    resume_origin: Mapped[str | None]
    resume_secret: Mapped[str | None]
    created_at: Mapped[datetime]
    last_run_at: Mapped[datetime | None]


class InstructionsVersion(Base):
    __tablename__ = "instructions_versions"
    __table_args__ = (UniqueConstraint("agent_id", "version"),)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    version: Mapped[int]
    text: Mapped[str]
    author: Mapped[str] = mapped_column(AgentSlug)
    reason: Mapped[str | None]
    run_key: Mapped[str | None]
    created_at: Mapped[datetime]
