"""Sending a message to whoever is in a scope now."""

from difflib import get_close_matches

from sqlalchemy import insert, select

from app.agents.models import Agent
from app.agents.service import find_agent
from app.core.arguments.slugs import EVERYONE, OWNER, split_scope
from app.core.arguments.warnings import warn
from app.core.errors import Invalid, NotFound
from app.core.ids import new_id
from app.core.storage.session import Session
from app.events import MessageSent, publish
from app.inbox.service import NewItem, mark_resolved, open_item, open_items, short_title
from app.messages.delivery import acknowledge_by_reply, address_of, find_message
from app.messages.models import Delivery, Message
from app.messages.schemas import MessageCreate, Sent
from app.runs.acting import Actor
from app.runs.membership import agents_in, current_scope


def send_message(session: Session, actor: Actor, wanted: MessageCreate) -> Sent:
    answered = find_message(session, actor, wanted.reply_to) if wanted.reply_to else None
    if wanted.reply_to and answered is None:
        raise NotFound(f"reply_to: {actor.name} has no message with the id {wanted.reply_to!r}.")
    to = current_scope(session, actor.by, wanted.to or _default_address(actor, answered))
    if wanted.to is None and "to" in wanted.model_fields_set and split_scope(to)[0] not in (OWNER, "agent"):
        raise Invalid(f"to is empty, and without it this would go to {to}. Say who it is for. Nothing was sent.")
    replying = answered is not None and to == address_of(answered.sender)
    if to == OWNER and actor.is_owner:
        raise Invalid("to is required: all, agent:ID, project:SLUG, department:SLUG or surface:SLUG.")
    recipients = [] if to == OWNER else _recipients(session, actor, to, replying)
    kind, name = split_scope(to)
    message = Message(
        id=new_id("msg"),
        sender=actor.name,
        to=to,
        text=wanted.text,
        reply_to=wanted.reply_to,
        needs_reply=wanted.needs_reply,
        project=name if kind == "project" else None,
        run_key=actor.run_key,
        sent_at=session.now,
    )
    session.add(message)
    session.flush()
    if recipients:
        session.execute(insert(Delivery), [{"message_id": message.id, "agent_id": each} for each in recipients])
    _announce(session, actor, message, recipients)
    if answered:
        _settle(session, actor, answered, message)
    return Sent(id=message.id, recipients=1 if to == OWNER else len(recipients))


def _default_address(actor: Actor, answered: Message | None) -> str:
    if answered is None:
        return OWNER
    return answered.to if answered.sender == actor.name else address_of(answered.sender)


def _recipients(session: Session, actor: Actor, to: str, replying: bool) -> list[str]:
    kind, name = split_scope(to)
    if kind != "agent":
        recipients = [each for each in agents_in(session, actor.by, to) if each != actor.name]
        if not recipients and kind == EVERYONE:
            # No name can be mistyped here, and an agent that announces its work must not fail for being alone.
            warn("There is no other agent, so nobody will get this message.")
        elif not recipients:
            raise NotFound(f"to: no other agent is in {to}, so nobody would get this message. Nothing was sent.")
        return recipients
    if actor.by.limited and not (replying or name == actor.name or agents_in(session, actor.by, to)):
        raise NotFound(f"to: there is no agent {name!r} in this key's projects.")
    if not find_agent(session, name):
        warn(f"No agent {name!r} has called yet, so the message waits for it.{_similar_agents(session, name)}")
    return [name]


def _similar_agents(session: Session, name: str) -> str:
    """`writter` beside `writer` is a slip and `sales-us` beside `sales-eu` is not, which only the sender can tell."""
    similar = get_close_matches(name, session.scalars(select(Agent.id).where(~Agent.archived)).all())
    return f" Did you mean {' or '.join(map(repr, similar))}?" if similar else ""


def _announce(session: Session, actor: Actor, message: Message, recipients: list[str]) -> None:
    title, project = short_title(message.text), None if actor.is_owner else actor.project
    publish(
        session,
        MessageSent(
            actor.by,
            title,
            message.id,
            actor.agent_id,
            project,
            actor.run_key,
            sender=address_of(actor.name),
            to=message.to,
            recipients=recipients,
        ),
    )
    if message.to == OWNER:
        open_item(
            session, actor.by, NewItem("question", message.id, title, 1, actor.name, project, message.needs_reply)
        )


def _settle(session: Session, actor: Actor, answered: Message, reply: Message) -> None:
    if not actor.is_owner:
        acknowledge_by_reply(session, actor.name, answered.id)
        return
    for item in open_items(session, answered.id, "question"):
        mark_resolved(session, actor.by, item, "reply", {"reply_id": reply.id})
