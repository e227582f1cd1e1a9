"""Messages as the owner reads them."""

from collections import defaultdict

from sqlalchemy import ColumnElement, select, union_all

from app.core.arguments.slugs import OWNER
from app.core.storage.paging import Page, paged
from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.messages.delivery import address_of
from app.messages.models import Delivery, Message
from app.messages.schemas import DeliveryView, MessageQuery, MessageView
from app.projects.aliases import current_slug

# Up to this many of an agent's messages are fetched and sorted. Among more, going back through all messages is quicker.
_FEW = 500


def list_messages(session: Session, query: MessageQuery) -> Page[MessageView]:
    statement = select(Message)
    if query.agent_id:
        statement = statement.where(_involving(session, current_slug(session, "agent", query.agent_id)))
    page = paged(session, statement, query, (Message.sent_at, Message.id), lambda message: message)
    return Page(items=message_views(session, page.items), next_cursor=page.next_cursor)


def _involving(session: Session, agent_id: str) -> ColumnElement[bool]:
    got = select(Delivery.message_id).filter_by(agent_id=agent_id)
    its = union_all(select(Message.id).filter_by(sender=agent_id), got)
    if session.scalar(its.offset(_FEW).limit(1)) is None:
        return Message.id.in_(its)
    return (Message.sender == agent_id) | has_a_row(got.where(Delivery.message_id == Message.id))


def message_views(session: Session, messages: list[Message]) -> list[MessageView]:
    copies = defaultdict(list)
    of_these = select(Delivery).where(Delivery.message_id.in_([message.id for message in messages]))
    questions = {message.id for message in messages if message.needs_reply}
    replies = select(Message.reply_to, Message.sender).where(Message.reply_to.in_(questions))
    replied = {(question, sender) for question, sender in session.execute(replies)}
    for delivery in session.scalars(of_these.order_by(Delivery.agent_id)):
        copy = DeliveryView.model_validate(delivery)
        if delivery.message_id in questions and delivery.acknowledged_at:
            copy.unanswered = (delivery.message_id, delivery.agent_id) not in replied
        copies[delivery.message_id].append(copy)
    answered = select(Message.id, Message.text).where(Message.id.in_({message.reply_to for message in messages}))
    quoted = dict(session.execute(answered).all())
    stored = ("id", "to", "text", "reply_to", "needs_reply", "verdict", "run_key", "sent_at")
    return [
        MessageView(
            **{name: getattr(message, name) for name in stored},
            sender=address_of(message.sender),
            recipients=1 if message.to == OWNER else len(copies[message.id]),
            reply_to_text=quoted.get(message.reply_to or ""),
            unanswered=any(copy.unanswered for copy in copies[message.id]),
            deliveries=copies[message.id],
        )
        for message in messages
    ]
