from sqlalchemy import select

from app.conflicts.disputes import withdraw
from app.conflicts.models import Dispute
from app.conflicts.sides import hold
from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.decisions.models import Decision
from app.decisions.service import has_status
from app.inbox.models import InboxItem


@sweep(seconds=60)
def withdraw_expired_conflicts(runtime: Runtime) -> None:
    """A decision expires without being changed, so no listener hears of it."""
    with runtime.database.read() as session:
        waiting = select(Dispute).join(InboxItem).where(InboxItem.group == "needs_action").subquery()
        is_a_side = Decision.id.in_(select(waiting.c.new_id).union(select(waiting.c.existing_id)))
        expired = session.scalars(select(Decision.id).where(has_status(session, "expired"), is_a_side)).all()
    for decision_id in expired:
        with runtime.database.write() as session:
            hold(session, decision_id)
            withdraw(session, decision_id)
