"""Drafts, which the owner reviews and sends."""

from typing import Any, Self

from pydantic import Field, model_validator

from mac_agent.areas._listing import names
from mac_agent.areas.contacts import book
from mac_agent.areas.mail import composing, recipients, scripted, sources
from mac_agent.areas.mail.composing import Addressed, Body, Recipients, Subject
from mac_agent.areas.mail.model import MailId
from mac_agent.areas.mail.scripted import MAIL
from mac_agent.context import Context
from mac_agent.macos import pasteboard
from mac_agent.macos.accessibility import ACCESSIBILITY
from mac_agent.permissions import FULL_DISK_ACCESS
from mac_agent.tools import tool
from mac_protocol.errors import MacError
from mac_protocol.plans import Risk
from mac_protocol.results import Item, Result, Target


class CreateDraft(Addressed):
    to: Recipients = Field([], description="Addresses or contact names. Needed for a new message; unused in a reply.")
    subject: Subject = Field("", description="Needed for a new message; unused in a reply.")
    body: Body = Field(description="Plain text. For a reply only the answer, without a quotation or signature.")
    reply_to_id: str | None = Field(None, max_length=2000, description="The id of the message to answer.")
    reply_all: bool = Field(False, description="Answer everyone who got it. Only when the owner asks for that.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.reply_to_id and not (self.to and self.subject):
            raise ValueError("A new message needs to and subject; a reply needs reply_to_id")
        if self.reply_all and not self.reply_to_id:
            raise ValueError("reply_all needs reply_to_id")
        return self


def _message(context: Context, arguments: CreateDraft) -> dict[str, Any]:
    sender = recipients.sender(scripted.accounts()[0], arguments.from_account) if arguments.from_account else ""
    if not arguments.reply_to_id:
        lists = recipients.resolved(context, arguments.to, arguments.cc, arguments.bcc)
        return composing.new_message(arguments.subject, sender, lists)
    [address] = scripted.addresses([sources.stored(context, MailId.parse(arguments.reply_to_id))])
    return {"action": "reply", "address": address, "all": arguments.reply_all, "sender": sender}


def _unsaved(arguments: CreateDraft) -> str:
    people = {"To": arguments.to, "Cc": arguments.cc, "Bcc": arguments.bcc}
    head = {"From": arguments.from_account} | {label: ", ".join(each) for label, each in people.items()}
    head |= {"Subject": arguments.subject, "In reply to": arguments.reply_to_id}
    lines = [f"{label}: {value}" for label, value in head.items() if value]
    return "\n".join(["This mail draft could not be saved in Mail.", *lines, "", arguments.body])


def _where(context: Context, arguments: CreateDraft, *, has_text: bool) -> str:
    if context.caller.remote:
        return "is saved in Drafts" + ", without a quotation" * bool(arguments.reply_to_id)
    if has_text:
        return "is open in Mail"
    try:
        pasteboard.set_text(arguments.body)
    except MacError:
        return "is open in Mail without its text, which the clipboard did not take: give the owner the text"
    return "is open in Mail. Its text is on the clipboard, for the owner to paste with ⌘V"


@tool(
    "mail",
    Risk.DRAFT,
    needs=[MAIL],
    may_use=[book.CONTACTS, FULL_DISK_ACCESS, ACCESSIBILITY],
    timeout=composing.TOOL_SECONDS,
)
def create_mail_draft(context: Context, arguments: CreateDraft) -> Result:
    """Writes a new message or a reply for the owner to review and send; it sends nothing. For a remote agent it is
    saved to Drafts, or reaches the owner as a message if the Mac is locked; otherwise it opens in a window.
    Write in the language of the correspondence, with a greeting and
    a sign-off."""
    message, remote = _message(context, arguments), context.caller.remote
    try:
        if remote:
            (subject, addresses), has_text = composing.hand_over(context, message, arguments.body, "save"), True
        else:
            subject, addresses, has_text = composing.show(context, message, arguments.body)
    except MacError as error:
        if remote:
            error.for_owner = _unsaved(arguments)
            error.args = (f"{error} The text goes to the owner as a message.",)
        raise
    where = _where(context, arguments, has_text=has_text)
    text = f'The draft "{subject}" to {", ".join(addresses)} {where}. Nothing was sent.'
    asked = [*arguments.to, *arguments.cc, *arguments.bcc] if arguments.reply_to_id else []
    missing = [entry for entry in asked if not any(address.lower() in entry.lower() for address in addresses)]
    if missing:
        text += f" Mail chooses the recipients of a reply, so these were not added: {names(missing)[0]}."
    return Result(
        text,
        {"subject": subject, "recipients": addresses, "saved": remote, "not_added": missing},
        [Item("mail", subject, ", ".join(addresses), body=arguments.body, badges=["Draft"])],
        disclosed={"emails": int(bool(arguments.reply_to_id))},
        targets=[Target("draft", subject)],
    )
