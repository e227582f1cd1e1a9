"""Recognising a decision that the owner has closed before."""

from sqlalchemy import select

from app.core.arguments.slugs import OWNER
from app.core.storage.session import Session
from app.decisions.models import Decision, DecisionVersion
from app.inbox.rejections import Rejected, rejection_of, statements
from app.runs.acting import Actor


def earlier_rejection(session: Session, actor: Actor, text: str, scope: str) -> Rejected | None:
    """Of a decision that this agent made or was to follow, unless the owner has opened the same words since."""
    current = (DecisionVersion.decision_id == Decision.id) & (DecisionVersion.version == Decision.version)
    ruled_on = (
        select(Decision.id, Decision.text, Decision.status)
        .join(DecisionVersion, current)
        .where(Decision.status.in_(("closed", "open")), DecisionVersion.changed_by == OWNER)
        .where(actor.by.visible(Decision.project))
        .where((Decision.author == actor.name) | Decision.scope.in_([scope, *actor.scopes]))
        .order_by(Decision.updated_at.desc(), Decision.id.desc())
    )
    said, opened = statements(text), set[str]()
    for row in session.execute(ruled_on):
        earlier = statements(row.text)
        if row.status == "open":
            opened |= earlier
        elif earlier <= said and not earlier <= opened:
            return rejection_of(session, row.id)
    return None
