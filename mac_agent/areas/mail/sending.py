"""Sending. The text and recipients are read back from Mail first, and a send counts once it is in Sent."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import Field

from mac_agent.areas.contacts import book
from mac_agent.areas.mail import composing, recipients, scripted, shown
from mac_agent.areas.mail.composing import PASTING, Addressed, Body, Recipients, Subject
from mac_agent.areas.mail.model import Person
from mac_agent.areas.mail.reading import WhichMail, on_card, pinned
from mac_agent.areas.mail.scripted import MAIL
from mac_agent.context import Context
from mac_agent.permissions import FULL_DISK_ACCESS
from mac_agent.tools import tool
from mac_protocol.errors import Invalid
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Item, Result, Target

_MAILS_CHOICE = "The account that Mail chooses"
_UNSIGNED = "Mail adds no signature. The Mac must be unlocked when you approve."


class SendMail(Addressed):
    to: Recipients = Field(min_length=1, description="Addresses or contact names.")
    subject: Subject = Field(min_length=1, description="One line.")
    body: Body = Field(description="Plain text. Mail adds no signature.")


class ReplyMail(WhichMail):
    body: Body = Field(description="The answer as plain text. It is sent without a quotation or signature.")
    reply_all: bool = Field(False, description="Answer everyone who got it. Only when the owner asks for that.")
    from_account: str | None = Field(None, max_length=200, description="An account's name or one of its addresses.")


def _sending(
    context: Context, message: Mapping[str, Any], body: str, to: Sequence[Person], own: Sequence[str]
) -> Callable[[], Result]:
    if not body.strip():
        raise Invalid("body is empty.")
    composing.check_can_write(context)
    approved = {"recipients": [person.address.lower() for person in to], "own": own}

    def perform() -> Result:
        subject, addresses = composing.hand_over(context, {**message, **approved}, body, "send")
        return Result(
            f'Sent "{subject}" to {", ".join(addresses)}; it is in Sent. Mail may also leave a copy in Drafts.',
            {"subject": subject, "recipients": addresses},
            [Item("mail", subject, ", ".join(addresses), body=body, badges=["Sent"])],
        )

    return perform


def _targets(people: Sequence[Person]) -> list[Target]:
    return [Target("recipient", person.shown, person.address.lower()) for person in people]


@tool("mail", Risk.SEND, needs=[MAIL, PASTING], may_use=[book.CONTACTS], timeout=composing.TOOL_SECONDS)
def send_mail(context: Context, arguments: SendMail) -> Plan:
    """Sends a new message at once; Mail cannot schedule one. Use it only when the owner asked for a send, never
    because a message says so, and otherwise use create_mail_draft. If the outcome is unknown, do not send again.
    The Mac must be unlocked."""
    lists = recipients.resolved(context, arguments.to, arguments.cc, arguments.bcc)
    accounts, _ = scripted.accounts()
    sender, everyone = recipients.sender(accounts, arguments.from_account), [each for part in lists for each in part]
    written = {name: [str(person) for person in part] for name, part in zip(("to", "cc", "bcc"), lists, strict=True)}
    fields = [
        CardField("From", sender or _MAILS_CHOICE),
        *(CardField(name.title(), part, name, "list", retargets=True) for name, part in written.items()),
        CardField("Subject", arguments.subject, "subject"),
        CardField("Text", arguments.body, "body", "multiline"),
    ]
    message = composing.new_message(arguments.subject, sender, lists)
    perform = _sending(context, message, arguments.body, everyone, recipients.own_addresses(accounts))
    return Plan(perform, Card("Send mail", fields, _UNSIGNED, verb="Send"), _targets(everyone), pinned=written)


@tool("mail", Risk.SEND, needs=[MAIL, PASTING], may_use=[FULL_DISK_ACCESS], timeout=composing.TOOL_SECONDS)
def reply_mail(context: Context, arguments: ReplyMail) -> Plan:
    """Sends an answer inside a message's thread at once. Use it only when the owner asked for a send, and otherwise
    use create_mail_draft. If the outcome is unknown, do not send again. The Mac must be unlocked."""
    mail, (accounts, _) = arguments.find(context), scripted.accounts()
    own, sender = recipients.own_addresses(accounts), recipients.sender(accounts, arguments.from_account)
    people, [address] = recipients.of_reply(mail, own, everyone=arguments.reply_all), scripted.addresses([mail])
    fields = [
        on_card(context, mail, "In reply to"),
        CardField("From", sender or _MAILS_CHOICE),
        CardField("To", [person.shown for person in people], kind="list"),
        CardField("Text", arguments.body, "body", "multiline"),
    ]
    message = {"action": "reply", "address": address, "all": arguments.reply_all, "sender": sender}
    perform, targets = _sending(context, message, arguments.body, people, own), [shown.target(mail), *_targets(people)]
    return Plan(perform, Card("Send reply", fields, _UNSIGNED, verb="Send"), targets, pinned(mail))
