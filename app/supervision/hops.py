"""How many wakes in a row led to a message or task. Only a wake that its sender is acting on counts."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import func, select

from app.core.arguments.slugs import OWNER
from app.core.storage.session import Session
from app.messages.models import Delivery, Message
from app.notifications.jobs import GIVE_UP_WAKING_AFTER
from app.notifications.models import Notice
from app.runs.models import Run, RunItem
from app.tasks.models import Claim

# A wake that a woken agent causes is one hop further than its own. The chain ends here.
MOST_HOPS = 5
# A run that starts later than this after a wake was not started by it.
_WOKEN_WITHIN = GIVE_UP_WAKING_AFTER + timedelta(minutes=5)
_WAKES_LOOKED_AT = 20


class Cause(NamedTuple):
    """Who sent the message or handed the task over."""

    sender: str
    run_key: str | None
    reply_to: str | None = None


def hops_of(session: Session, sent: Cause) -> int:
    if sent.sender == OWNER:
        return 0
    run = session.get(Run, sent.run_key) if sent.run_key else None
    recent = select(Notice).where(
        Notice.agent_id == sent.sender,
        Notice.created_at > (run.started_at if run else session.now) - _WOKEN_WITHIN,
        (Notice.attempts > 0) | Notice.sending_until.is_not(None),
    )
    wakes = session.scalars(recent.order_by(Notice.id.desc()).limit(_WAKES_LOOKED_AT)).all()
    cause = next((wake for wake in wakes if sent.reply_to and wake.subject_id == sent.reply_to), None)
    cause = cause or next((wake for wake in wakes if _led_to(session, wake, sent, run)), None)
    return 1 + int(cause.payload["hops"] if cause else 0)


def _led_to(session: Session, wake: Notice, sent: Cause, run: Run | None) -> bool:
    if run:
        first_since = wake.created_at <= run.started_at and not _runs_begun(session, wake, run.started_at)
        return first_since or _first_given_to(session, wake, run) or _claimed_in(session, wake, run)
    begun = _runs_begun(session, wake, session.now)
    if begun != 1:
        return begun == 0
    # The woken run is over. It may be passing the work on, unless it was woken for an answer, which ends a job.
    woken_for = session.get(Message, wake.subject_id) if wake.subject_id else None
    return bool(sent.reply_to) or not (woken_for and woken_for.reply_to)


def _runs_begun(session: Session, wake: Notice, before: datetime) -> int:
    between = (Run.agent_id == wake.agent_id, Run.started_at >= wake.created_at, Run.started_at < before)
    return session.scalar(select(func.count()).where(*between)) or 0


def _first_given_to(session: Session, wake: Notice, run: Run) -> bool:
    given = select(RunItem.id).filter_by(run_key=run.id, relation="given", subject_id=wake.subject_id)
    copy = select(Delivery.deliveries).filter_by(message_id=wake.subject_id, agent_id=run.agent_id)
    return session.scalar(copy.where(given.exists())) == 1


def _claimed_in(session: Session, wake: Notice, run: Run) -> bool:
    return session.scalar(select(Claim.number).filter_by(run_key=run.id, task_id=wake.subject_id).limit(1)) is not None
