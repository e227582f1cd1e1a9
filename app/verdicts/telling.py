"""A verdict travels as a message from the owner, so every program that reads its messages hears of it."""

from sqlalchemy import delete, select

from app.core.arguments.slugs import OWNER
from app.core.ids import new_id
from app.core.principal import ORBIT, Owner, Principal
from app.core.storage.session import Session
from app.events import MessageSent, Purged, tell_listeners
from app.inbox.models import InboxItem
from app.inbox.rejections import AS_FALSE, Rejected
from app.inbox.service import short_title
from app.messages.models import Delivery, Message
from app.messages.schemas import Verdict

SUBJECTS = {
    "question": "your message",
    "result": "your result",
    "ratification": "your proposal",
    "decision": "your decision",
    "instructions": "the change to your instructions",
    "file_change": "your change to a file",
    "table_change": "your change to a table",
}
REPLACED = "replaced"
OUTCOMES = {"approve": "approved", "reject": "rejected", AS_FALSE: "rejected", "dismiss": "dismissed"}


def tell(session: Session, owner: Owner, item: InboxItem) -> None:
    if item.agent_id in (None, OWNER):
        return
    outcome = OUTCOMES[str(item.resolution)]
    verdict = Verdict(id=item.subject_id, item_id=item.id, kind=item.kind, outcome=outcome, reason=item.reason)
    said = f"The owner {outcome} {SUBJECTS[item.kind]}"
    said += " as false" if item.resolution == AS_FALSE else ""
    said += " without an answer." if item.kind == "question" else f": {item.title}"
    _send(session, owner, item, verdict, f"{said}\nReason: {item.reason}" if item.reason else said)


def tell_replaced(session: Session, item: InboxItem, replacement: str) -> None:
    """No verdict will come, which its author must hear just as well."""
    item.resolution = REPLACED
    if item.agent_id not in (None, OWNER):
        verdict = Verdict(id=item.subject_id, item_id=item.id, kind=item.kind, outcome=REPLACED, reason=None)
        said = f"Your proposal no longer waits for review, because {replacement} has taken its place: {item.title}"
        _send(session, ORBIT, item, verdict, f"{said}\nYour text is kept as version {item.version}.")


def tell_held(session: Session, item: InboxItem, rejected: Rejected) -> None:
    """What a repeat in the same words is told in `warnings`."""
    said = (
        f"Your result {item.subject_id} seems to repeat {rejected.subject_id}, which the owner rejected as false, "
        f"so it is not served unless they approve it: {item.title}"
    )
    _send(session, ORBIT, item, None, f"{said}\nTheir reason: {rejected.reason}" if rejected.reason else said)


def latest_verdict(session: Session, subject_id: str | None) -> Message | None:
    about = select(Message).filter_by(about=subject_id)
    latest = session.scalar(about.order_by(Message.sent_at.desc(), Message.id.desc()).limit(1))
    return latest if latest and latest.verdict and latest.verdict["outcome"] not in ("undone", REPLACED) else None


def take_back(session: Session, owner: Owner, told: Message) -> None:
    copies = session.scalars(select(Delivery).filter_by(message_id=told.id).with_for_update()).all()
    if all(copy.state == "waiting" for copy in copies):
        session.execute(delete(Message).filter_by(id=told.id))
        return
    for copy in copies:
        copy.acknowledged_at = copy.acknowledged_at or session.now
    verdict = Verdict.model_validate(told.verdict)
    if item := session.get(InboxItem, verdict.item_id):
        said = f"The owner took back their verdict on {SUBJECTS[item.kind]}, which is undecided again: {item.title}"
        _send(session, owner, item, verdict.model_copy(update={"outcome": "undone", "reason": None}), said)


def _send(session: Session, by: Principal, item: InboxItem, verdict: Verdict | None, text: str) -> None:
    agent_id = str(item.agent_id)
    message = Message(
        id=new_id("msg"),
        sender=OWNER,
        to=f"agent:{agent_id}",
        text=text,
        reply_to=item.subject_id if item.kind == "question" else None,
        needs_reply=False,
        project=item.project,
        about=item.subject_id,
        verdict=verdict.model_dump() if verdict else None,
        sent_at=session.now,
    )
    session.add(message)
    session.flush()
    session.add(Delivery(message_id=message.id, agent_id=agent_id))
    # A bare verdict wakes nobody: an agent that proposes something in every run would refill the Inbox at each click.
    if verdict and verdict.reason:
        sent = MessageSent(by, short_title(text), message.id, sender=OWNER, to=message.to, recipients=[agent_id])
        tell_listeners(session, sent)


def erase_verdicts(session: Session, purged: Purged) -> None:
    """A verdict quotes its subject's title, and so do the notices about it."""
    for message_id in session.scalars(delete(Message).filter_by(about=purged.subject_id).returning(Message.id)).all():
        tell_listeners(session, Purged(purged.by, purged.text, message_id))
