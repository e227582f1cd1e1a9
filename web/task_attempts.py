"""How a run's turn at a task ended, as pages put it."""

from sqlalchemy import exists, select

from app.asks.models import Ask
from app.core.storage.session import Session
from app.tasks.models import Claim
from app.tasks.schemas import ClaimView


def ending_of(session: Session, task_id: str, claim: Claim | ClaimView) -> str | None:
    """A run that let go of a task while an ask about it was pending did as it should, so that reads as `asked`."""
    if claim.outcome not in ("lost", "handed_back"):
        return claim.outcome
    pending_then = (Ask.created_at <= claim.ended_at, Ask.ended_at.is_(None) | (Ask.ended_at > claim.ended_at))
    return "asked" if session.scalar(select(exists().where(Ask.task_id == task_id, *pending_then))) else claim.outcome
