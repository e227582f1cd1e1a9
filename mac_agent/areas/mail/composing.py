"""What drafts and sends share: their arguments, and handing a message to Mail."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from mac_agent.areas.mail.model import Person, gone
from mac_agent.areas.mail.scripted import CHANGE
from mac_agent.macos.scripts import ScriptFailed
from mac_agent.tools import Arguments
from mac_protocol.content import line
from mac_protocol.errors import MacError, OutcomeUnknown

SECONDS = 75
Mode = Literal["window", "save", "send"]
Recipients = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]],
    Field(max_length=20),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
Subject = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=300), AfterValidator(lambda text: " ".join(text.split()))
]
Body = Annotated[str, StringConstraints(max_length=50_000)]
_FAILURES = {
    "text": "Mail did not take the text, so the message was discarded and nothing was sent.",
    "recipients": "Mail chose other recipients than the card showed, so nothing was sent. Use create_mail_draft.",
    "rejected": "Mail could not send the message. It may have kept it in its Outbox or Drafts: ask the owner to look.",
}
_UNSEEN = {
    "save": "Mail was told to save the draft, but it did not turn up in Drafts.",
    "send": "Mail accepted the message, but it has not turned up in Sent. It may be waiting in the Outbox. "
    "Do not send it again: ask the owner to look.",
}


class Addressed(Arguments):
    cc: Recipients = Field([], description="Like to.")
    bcc: Recipients = Field([], description="Like to.")
    from_account: str | None = Field(None, max_length=200, description="An account's name or one of its addresses.")


def new_message(subject: str, sender: str, lists: Sequence[Sequence[Person]]) -> dict[str, Any]:
    return {"action": "compose", "subject": subject, "sender": sender} | dict(
        zip(("to", "cc", "bcc"), lists, strict=True)
    )


def hand_over(message: Mapping[str, Any], body: str, mode: Mode) -> tuple[str, list[str]]:
    """The subject and recipients that the message has in Mail."""
    try:
        answer = CHANGE.change({**message, "body": body, "mode": mode}, timeout=SECONDS)
    except ScriptFailed as error:
        if mode != "send":
            raise
        # "Not running" can also mean that Mail quit while the script was watching Sent.
        raise OutcomeUnknown(f"{error} Do not send it again: ask the owner to look in Sent.") from error
    if answer is None:
        raise gone()
    if answer["outcome"] == "unseen":
        raise OutcomeUnknown(_UNSEEN[mode])
    if answer["outcome"] != "done":
        raise MacError(_FAILURES[answer["outcome"]])
    return line(answer["subject"], 300), [line(address) for address in answer["recipients"]]
