from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base


class Unanswered(Base):
    """What an agent has missed around Orbit's absences, and the owner has not been told of."""

    __tablename__ = "unanswered_times"

    agent_id: Mapped[str] = mapped_column(AgentSlug, primary_key=True)
    # The agent's at the time. A later run makes this row void, so opening a run need not delete it.
    last_run_at: Mapped[datetime | None]
    # The latest of the times that it missed.
    due_at: Mapped[datetime]
    # All that fell due in one absence is one miss.
    misses: Mapped[int]
    # When to tell the owner, unless the agent has run by then. None while it is forgiven.
    report_at: Mapped[datetime | None]
    # Until then, a report may wait to see whether the agent keeps its next time. None if Orbit saw it miss one.
    patient_until: Mapped[datetime | None]
