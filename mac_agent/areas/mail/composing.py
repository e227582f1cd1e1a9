"""What drafts and sends share: their arguments, and handing a message to Mail."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any, Literal
from urllib.parse import quote, urlencode

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from mac_agent.areas.mail import editor
from mac_agent.areas.mail.model import Person, gone
from mac_agent.areas.mail.scripted import CHANGE
from mac_agent.context import Context
from mac_agent.macos import process, workspace
from mac_agent.macos.accessibility import ACCESSIBILITY
from mac_agent.macos.scripts import ScriptFailed
from mac_agent.permissions import PermissionState
from mac_agent.tools import Arguments
from mac_protocol.content import line
from mac_protocol.errors import MacError, OutcomeUnknown, TimedOut
from orbit_formats import mime

SECONDS = 75
TOOL_SECONDS = 180
_MAX_LINK_CHARS = 8000
PASTING = replace(ACCESSIBILITY, purpose="Mail would quote a script's text, so Orbit pastes it into Mail's window.")
_one_editor = threading.Lock()  # There is one keyboard and one clipboard.
Recipients = Annotated[
    list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=400)]],
    Field(max_length=20),
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]
Subject = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=300), AfterValidator(lambda text: " ".join(text.split()))
]
Body = Annotated[str, StringConstraints(max_length=50_000)]
_LOCKED = (
    "The Mac's screen is locked, and Mail takes text only in a window. Nothing was saved or sent. "
    "It works once the owner has unlocked the Mac."
)
_OTHER_RECIPIENTS = "Mail's recipients or subject differ from the card's, so nothing was sent. Use create_mail_draft."
_REJECTED = (
    "Mail could not send the message. It may have kept it in its Outbox, and send it later. "
    "Do not send it again: ask the owner to look."
)
_UNSEEN = {
    "save": "Mail was told to save the draft, but it did not turn up in Drafts.",
    "send": "Mail accepted the message, but it has not turned up in Sent. It may be waiting in the Outbox. "
    "Do not send it again: ask the owner to look.",
}
_ALTERED = {
    "save": "The draft is in Drafts, but Mail turned its text into a quotation or changed it.",
    "send": "The message is in Sent, but Mail turned its text into a quotation or changed it. "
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


def check_can_write(context: Context) -> None:
    if ACCESSIBILITY.probe(context) is not PermissionState.GRANTED:
        raise PASTING.denied()
    if workspace.screen_is_locked():
        raise MacError(_LOCKED)


def _named(opened: Mapping[str, Any]) -> tuple[str, list[str]]:
    return line(opened["subject"], 300), [line(address) for address in opened["recipients"]]


def _open(message: Mapping[str, Any]) -> dict[str, Any]:
    opened: dict[str, Any] | None = CHANGE.run(message, timeout=30)
    if opened is None:
        raise gone()
    return opened


def _link(message: Mapping[str, Any], body: str) -> str | None:
    """Mail takes a mailto link's text as the owner's own. A link can name no sender, and no message to answer."""
    if message["action"] != "compose" or message["sender"]:
        return None
    to, cc, bcc = (",".join(person.address for person in message[name]) for name in ("to", "cc", "bcc"))
    fields = {"cc": cc, "bcc": bcc, "subject": message["subject"], "body": "\r\n".join(body.splitlines())}
    query = urlencode(
        {name: text for name, text in fields.items() if text}, safe="@,", errors="replace", quote_via=quote
    )
    link = f"mailto:{quote(to, safe='@,')}?{query}"
    return link if len(link) <= _MAX_LINK_CHARS else None


def show(context: Context, message: Mapping[str, Any], body: str) -> tuple[str, list[str], bool]:
    """Opens a window for the owner. Gives its subject and recipients, and whether the text is in it."""
    with _one_editor:
        if link := _link(message, body):
            CHANGE.change({"action": "mailto", "url": link})
            addresses = [person.address for name in ("to", "cc", "bcc") for person in message[name]]
            return *_named({"subject": message["subject"], "recipients": addresses}), True
        # A reply keeps its quotation, above which the owner pastes.
        may_paste = message["action"] == "compose" and ACCESSIBILITY.probe(context) is PermissionState.GRANTED
        before = editor.windows() if may_paste else []
        opened = _open(message)
        if may_paste:
            with suppress(MacError):
                editor.Editor(opened["subject"], before).replace_text(body)
                return *_named(opened), True
        return *_named(opened), False


def _is_as_written(body: str, content: str, source: str | None) -> bool:
    """Mail hides its quotation from the sender, so the filed message's own parts are read."""
    texts = [content]
    for part in mime.parse(source.encode()).walk() if source else ():
        if mime.is_body(part) and isinstance(raw := part.get_payload(decode=True), bytes):
            if part.get_content_subtype() == "plain":
                # The source came as text, so only an encoded part is still in its own charset.
                is_encoded = part.get("Content-Transfer-Encoding", "").lower() in ("base64", "quoted-printable")
                text = mime.body_text(part, raw) if is_encoded else raw.decode(errors="replace")
                texts += [text] * bool(text.strip())  # A draft's plain part is empty.
            elif b"<blockquote" in raw.lower() and not any(row.startswith(">") for row in body.splitlines()):
                return False
    return all(editor.squeezed(text).startswith(editor.squeezed(body)) for text in texts)


def _discard(opened: Mapping[str, Any]) -> str:
    """Says what became of the message. A window that stays could be sent as well as the caller's next try."""
    stop = process.current_stop.set(None)  # A stop would end this script too.
    try:
        CHANGE.run({"action": "discard", "id": opened["id"]})
    except MacError:
        return "Nothing was sent, but the message may still be open in Mail: ask the owner to close it."
    finally:
        process.current_stop.reset(stop)
    return "The message was discarded, and nothing was sent."


def hand_over(
    context: Context, message: Mapping[str, Any], body: str, mode: Literal["save", "send"]
) -> tuple[str, list[str]]:
    """Saves or sends the message, and gives the subject and recipients that it has in Mail."""
    with _one_editor, editor.focus_kept():
        check_can_write(context)
        before = editor.windows()
        try:
            opened = _open(message)
        except TimedOut as error:  # It would count as an unknown outcome, but no text has reached Mail.
            raise MacError(f"{error} Nothing was sent. An empty message may be open in Mail.") from error
        try:
            editor.Editor(opened["subject"], before).replace_text(body)
            if context.stop.is_set():
                raise MacError("The call was stopped.")
        except MacError as error:
            raise MacError(f"{error} {_discard(opened)}") from error
        finish = {**message, "action": "finish", "id": opened["id"], "subject": opened["subject"], "body": body}
        try:
            answer = CHANGE.change({**finish, "mode": mode}, timeout=SECONDS)
        except ScriptFailed as error:
            if mode != "send":
                raise
            # "Not running" can also mean that Mail quit while the script was watching Sent.
            raise OutcomeUnknown(f"{error} Do not send it again: ask the owner to look in Sent.") from error
    if answer["outcome"] == "unseen":
        raise OutcomeUnknown(_UNSEEN[mode])
    if answer["outcome"] == "rejected":
        raise OutcomeUnknown(_REJECTED)
    if answer["outcome"] != "done":
        raise MacError(_OTHER_RECIPIENTS)
    if not _is_as_written(body, answer["content"], answer["source"]):
        raise OutcomeUnknown(_ALTERED[mode])
    return _named(opened)
