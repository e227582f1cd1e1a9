"""A saved mail: who wrote to whom, the body, and the mails that it forwards."""

from collections.abc import Iterator
from email.message import Message

from orbit_formats import mime
from orbit_formats.documents.result import DAMAGED, Reading
from orbit_formats.limited import Unreadable

_SHOWN = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def mail_text(raw: bytes) -> Reading:
    if b"\0" in raw[:1024]:
        raise Unreadable(DAMAGED)
    try:
        message = mime.parse(raw)
        text = "\n\n".join(filter(None, _sections(message)))
    except (ValueError, RecursionError):
        raise Unreadable(DAMAGED) from None
    locked = message.get_content_type() in _ENCRYPTED
    return Reading(text, "The mail's body is encrypted or sealed, so only its headers were read." if locked else "")


def _sections(message: Message) -> Iterator[str]:
    parts = [part for _, part in mime.parts_of(message)]
    headers = {name: ", ".join(message.get_all(name, [])) for name in _SHOWN}
    lines = [f"{name}: {mime.header_words(value).strip()}" for name, value in headers.items() if value]
    if names := [mime.header_words(name) for part in parts if (name := part.get_filename())]:
        lines.append(f"Attachments: {', '.join(names)}")
    yield "\n".join(lines)
    for part in parts:
        if mime.is_body(part) and isinstance(raw := part.get_payload(decode=True), bytes):
            yield mime.body_text(part, raw).replace("\r\n", "\n").strip()
        elif part.get_content_type() == "message/rfc822":
            for forwarded in part.get_payload():
                if isinstance(forwarded, Message):
                    yield from _sections(forwarded)
