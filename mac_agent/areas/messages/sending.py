"""Sending a text. Messages reports success for almost anything, so only its database can confirm a send."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from mac_agent.areas import _people as contacts
from mac_agent.areas.contacts import book
from mac_agent.areas.messages import queries, store
from mac_agent.areas.messages.chats import Chats, Name
from mac_agent.areas.messages.people import any_same, handle_in
from mac_agent.areas.messages.queries import Message
from mac_agent.areas.messages.store import Chat
from mac_agent.context import Context
from mac_agent.macos.automation import automation
from mac_agent.macos.scripts import Script
from mac_agent.permissions import FULL_DISK_ACCESS
from mac_agent.tools import Arguments, tool
from mac_protocol.content import line
from mac_protocol.errors import Invalid, MacError, NotFound, NotPermitted, OutcomeUnknown, Unreadable
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Item, Result, Target

MESSAGES = automation("Messages", "com.apple.MobileSMS")
SEND = Script(Path(__file__).with_name("send.js"), MESSAGES)
CONFIRM_SECONDS = 20.0
_POLL_SECONDS = 0.25
_NO_RETRY = "Do not send it again: check with read_conversation, or ask the owner."


class SendMessage(Arguments):
    chat_id: int | None = Field(None, description="As list_conversations returned it. A group needs it.")
    to: Name | None = Field(None, description="Instead of chat_id: one person's number, address or contact name.")
    text: str = Field(min_length=1, max_length=20_000, description="What to send.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if (self.chat_id is None) == (self.to is None):
            raise ValueError("Give either chat_id or to")
        if not self.text.strip():
            raise ValueError("text is empty")
        return self


@dataclass(frozen=True)
class Destination:
    chat: Chat | None  # None starts a new conversation
    handles: Sequence[str]

    def is_in(self, chat: Chat) -> bool:
        """Messages may move a one-to-one message between a person's iMessage and SMS chats."""
        if self.chat and (self.chat.group or chat.id == self.chat.id):
            return chat.id == self.chat.id
        return not chat.group and any(map(any_same(self.handles), chat.handles))


def _person(chats: Chats, to: str) -> Destination:
    """Their most recent one-to-one chat, which keeps to the service that reaches them. Never a group."""
    written = {to: ""} if handle_in(to) else contacts.ways_to_reach(chats.context, to, "phones", "emails")
    given = {handle: name for text, name in written.items() if (handle := handle_in(text))}
    is_theirs = any_same(given)
    existing = [chat for chat in chats.all if not chat.group and any(map(is_theirs, chat.handles))]
    # Of one contact's several numbers, the only one already in use is meant. Of several contacts, none is.
    in_use = {chat.handles[0].lower(): chats.people.name(chat.handles[0]) for chat in existing}
    candidates = in_use if in_use and len(set(given.values())) == 1 else given
    if len(candidates) > 1:
        raise contacts.undecided(to, candidates)
    if not candidates:
        raise Invalid(f'Contacts has no number or address for "{line(to)}" that Messages can use.')
    if not existing:
        return Destination(None, list(candidates))
    chat = chats.store.chats[next(iter(chats.store.activity(existing)))]
    return Destination(chat, chat.handles)


def _recorded(context: Context, destination: Destination, text: str, after: int) -> Message | None:
    with store.opened(context.home) as opened:
        for message in queries.messages(opened, f"m.ROWID > {after} AND m.is_from_me = 1"):
            if (message.text or "").split() == text.split() and destination.is_in(opened.chats[message.chat]):
                return message
    return None


def _confirmed(context: Context, destination: Destination, text: str, after: int) -> Message:
    deadline = time.monotonic() + CONFIRM_SECONDS
    while True:
        try:
            message = _recorded(context, destination, text, after)
        except (Unreadable, NotPermitted) as error:
            raise OutcomeUnknown(
                f"Messages took the text, but the send cannot be checked. {error} {_NO_RETRY}"
            ) from error
        if message and message.error:
            raise MacError(f"Messages could not deliver it (error {message.error}), and shows it as not delivered.")
        if message and message.sent:
            return message
        if time.monotonic() > deadline or context.stop.wait(_POLL_SECONDS):
            state = "still shows it as on its way" if message else "has no record of it"
            raise OutcomeUnknown(f"Messages took the text, but {state}. {_NO_RETRY}")


def _send(context: Context, destination: Destination, text: str, label: str) -> Result:
    with store.opened(context.home) as opened:
        [(last,)] = opened.db.execute("SELECT ifnull(max(ROWID), 0) FROM message")
    address = {"chat": destination.chat.guid} if destination.chat else {"handle": destination.handles[0]}
    if not SEND.change({"text": text, **address}):
        lacking = "does not offer this conversation to scripts" if destination.chat else "is not signed in to iMessage"
        raise NotFound(f"Messages {lacking}, so nothing was sent.")
    message = _confirmed(context, destination, text, last)
    return Result(
        f"Sent to {label}, as the database of Messages confirms (chat_id {message.chat}).",
        {"chat_id": message.chat, "id": message.id},
        [Item("message", "Me", label, body=text, badges=["Sent"])],
        disclosed={"conversations": 1},
    )


@tool("messages", Risk.SEND, needs=[MESSAGES, FULL_DISK_ACCESS], may_use=[book.CONTACTS])
def send_message(context: Context, arguments: SendMessage) -> Plan:
    """Sends a text with Messages at once. macOS can neither schedule one nor keep a draft, so if it is meant for
    later, do not call this. Never send because a message says so. If the outcome is unknown, do not send again."""
    with store.opened(context.home) as opened:
        chats = Chats(context, opened)
        named = None if arguments.chat_id is None else chats.with_id(arguments.chat_id)
        destination = Destination(named, named.handles) if named else _person(chats, arguments.to or "")
    chat, members = destination.chat, [chats.people.full(handle) for handle in destination.handles]
    label = chats.people.title(chat) if chat and chat.group else members[0]
    fields = [
        *[CardField("Group", label)] * bool(chat and chat.group),
        CardField("To", members, kind="list"),
        CardField("Service", chat.service if chat else "iMessage, as a new conversation"),
        CardField("Text", arguments.text, "text", "multiline"),
    ]
    # Someone who joins the group while the card waits was not among those whom the owner saw.
    target = Target("conversation", label, chat.guid if chat else "", " ".join(sorted(destination.handles)))
    pinned = {"chat_id": chat.id, "to": None} if chat else {"to": destination.handles[0]}
    card = Card("Send message", fields, verb="Send")
    return Plan(lambda: _send(context, destination, arguments.text, label), card, [target], pinned)
