"""A recipient gets a message in every run until it replies, or a run that was given it closes cleanly."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import bindparam, select, update

from app.core.arguments.fields import excerpt
from app.core.arguments.slugs import OWNER
from app.core.principal import Principal, find_visible
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.messages.models import Delivery, Message
from app.messages.schemas import PendingMessage, UnansweredMessage, Verdict
from app.runs.acting import Actor
from app.runs.models import Run, RunItem

_MOST_RUNS_NAMED = 5
_MOST_UNANSWERED = 50

WAITING = Prepared(
    select(Message.id, Message.project, Message.sender, Delivery.deliveries)
    .join(Delivery)
    .where(Delivery.agent_id == bindparam("agent"), Delivery.acknowledged_at.is_(None))
    # Verdicts last, so that fifty approvals in a batch do not hold back what the owner wrote.
    .order_by(Message.about.is_not(None), Message.sent_at, Message.id)
)
UNANSWERED = Prepared(
    select(Message.id, Message.project, Message.text, Message.sent_at, Delivery.agent_id)
    .join(Delivery)
    .where(Delivery.report_to == bindparam("agent"))
    .order_by(Message.sent_at, Message.id)
)


class Waiting(NamedTuple):
    id: str
    sender: str
    # How many runs were given it.
    deliveries: int


def address_of(sender: str) -> str:
    return OWNER if sender == OWNER else f"agent:{sender}"


def find_message(session: Session, actor: Actor, message_id: str) -> Message | None:
    """An agent has only the messages that it sent or was sent."""
    message = find_visible(session, actor.by, Message, message_id)
    if message is None or actor.is_owner:
        return message
    involved = message.sender == actor.name or session.get(Delivery, (message_id, actor.name)) is not None
    return message if involved else None


def waiting_for(session: Session, by: Principal, agent_id: str) -> list[Waiting]:
    """The messages that an agent has not acknowledged, oldest first."""
    rows = WAITING.rows(session, agent=agent_id)
    return [Waiting(message_id, sender, count) for message_id, project, sender, count in rows if by.sees(project)]


def pending_messages(
    session: Session, actor: Actor, waiting: list[Waiting], already_given: set[str], quote_chars: int
) -> Iterator[PendingMessage]:
    for message_id, _sender, deliveries in waiting:
        if message := session.get(Message, message_id):
            answered = find_message(session, actor, message.reply_to) if message.reply_to else None
            yield PendingMessage(
                id=message.id,
                text=message.text,
                sender=address_of(message.sender),
                to=message.to,
                sent_at=message.sent_at,
                deliveries=deliveries + (message_id not in already_given),
                reply_to=message.reply_to,
                needs_reply=message.needs_reply,
                reply_to_text=excerpt(answered.text, quote_chars) if answered else None,
                also_given_to=other_runs_with(session, actor, message_id, "given") if deliveries else [],
                verdict=Verdict.model_validate(message.verdict).briefly(quote_chars) if message.verdict else None,
            )


def other_runs_with(session: Session, actor: Actor, subject_id: str, relation: str) -> list[str]:
    """The run_ids of this agent's other open runs that were given something, the first to get it first."""
    runs = (
        select(Run.run_id)
        .join(RunItem, RunItem.run_key == Run.id)
        .where(RunItem.subject_id == subject_id, RunItem.relation == relation, Run.id != actor.run_key)
        .where(Run.agent_id == actor.name, Run.status == "running", Run.deadline_at > session.now)
        .where(actor.by.visible(Run.project))
    )
    return list(session.scalars(runs.order_by(RunItem.id).limit(_MOST_RUNS_NAMED)))


def unanswered_for(session: Session, actor: Actor, quote_chars: int) -> list[UnansweredMessage]:
    """The agent's questions that a recipient acknowledged without a reply, until a run that was told closes cleanly."""
    found: dict[str, UnansweredMessage] = {}
    for message_id, project, text, sent_at, recipient in UNANSWERED.rows(session, agent=actor.name):
        if actor.by.sees(project):
            question = UnansweredMessage(id=message_id, text=excerpt(text, quote_chars), sent_at=sent_at, by=[])
            found.setdefault(message_id, question).by.append(recipient)
    return list(found.values())[:_MOST_UNANSWERED]


def count_delivery(session: Session, agent_id: str, message_ids: Collection[str]) -> None:
    if message_ids:
        copies = update(Delivery).where(Delivery.agent_id == agent_id, Delivery.message_id.in_(message_ids))
        session.execute(copies.values(deliveries=Delivery.deliveries + 1))


def acknowledge(session: Session, agent_id: str, message_ids: Collection[str]) -> None:
    """For a run that closed cleanly: the messages that it was given, and its own that it was told went unanswered."""
    if not message_ids:
        return
    copies = update(Delivery).where(Delivery.message_id.in_(message_ids)).execution_options(synchronize_session=False)
    session.execute(copies.where(Delivery.report_to == agent_id).values(report_to=None))
    asker = select(Message.sender).where(
        Message.id == Delivery.message_id, Message.needs_reply, Message.sender.not_in([OWNER, agent_id])
    )
    own = copies.where(Delivery.agent_id == agent_id, Delivery.acknowledged_at.is_(None))
    session.execute(own.values(acknowledged_at=session.now, report_to=asker.scalar_subquery()))


def acknowledge_by_reply(session: Session, agent_id: str, message_id: str) -> None:
    if copy := session.get(Delivery, (message_id, agent_id)):
        copy.acknowledged_at, copy.report_to = copy.acknowledged_at or session.now, None
