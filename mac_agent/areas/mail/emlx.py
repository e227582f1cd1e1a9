"""Mail's message files: a byte count, the MIME message, and a property list. The sender chose what is in them."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from mac_agent.areas._html_text import text_of
from mac_agent.areas.mail.model import Person
from mac_protocol.errors import Unreadable

PREVIEW_BYTES = 512 * 1024
WHOLE_BYTES = 16 * 2**20
MAX_PARTS = 200
MAX_HEADER_CHARS = 4_000
_DETACHED = "X-Apple-Content-Length"


class _BoundedHeaders(Compat32):
    """The newer policies parse headers many times slower, and some of them in quadratic time."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return re.sub(r"\r?\n", "", value[:MAX_HEADER_CHARS]).encode(errors="surrogateescape").decode(errors="replace")


def _decoded(raw: bytes, charset: str | None) -> str:
    try:
        return raw.decode(charset if charset not in (None, "us-ascii") else "utf-8", "replace")
    except (LookupError, ValueError):  # The sender named a charset that does not exist.
        return raw.decode(errors="replace")


def _words(value: str) -> str:
    with suppress(HeaderParseError):
        value = "".join(
            part if isinstance(part, str) else _decoded(part, charset or "raw-unicode-escape")
            for part, charset in decode_header(value)
        )
    return normalize("NFC", value.encode(errors="replace").decode())


def _leaves(part: Message, number: str = "") -> Iterator[tuple[str, Message]]:
    """The parts that a reader sees, numbered as in IMAP. Of alternatives it is the plain one, unless that is empty."""
    payload = part.get_payload()
    if part.get_content_maintype() != "multipart" or not isinstance(payload, list):
        yield number or "1", part
        return
    children = [
        (f"{number}.{at}".lstrip("."), child) for at, child in enumerate(payload, 1) if isinstance(child, Message)
    ]
    if part.get_content_subtype() == "alternative" and children:
        # Mail files the attachments of its own rich messages inside the last alternative.
        plain = [each for each in children[:1] if str(each[1].get_payload()).strip()]
        children = children[-1:] if children[-1][1].is_multipart() else plain or children[-1:]
    for child_number, child in children:
        yield from _leaves(child, child_number)


@dataclass(frozen=True)
class Emlx:
    path: Path
    message: Message
    parts: list[tuple[str, Message]]
    cut: bool  # the file is larger than what was read

    def header(self, name: str) -> str:
        return _words(self.message.get(name, "")).strip()

    def people(self, name: str) -> list[Person]:
        found = getaddresses(self.message.get_all(name, []))
        return [Person(_words(person), address) for person, address in found if address]

    @property
    def attachments(self) -> list[str]:
        return [_words(name) for _, part in self.parts if (name := part.get_filename())]

    def text(self) -> str | None:
        """None if Mail has not downloaded the parts that hold it."""
        texts: list[str | None] = []
        for number, part in self.parts:
            if part.get_content_type() in ("text/plain", "text/html") and not part.get_filename():
                raw = part.get_payload(decode=True) or (self._detached(number) if _DETACHED in part else b"")
                text = _decoded(raw, part.get_content_charset()) if isinstance(raw, bytes) else None
                texts.append(text_of(text) if text and part.get_content_subtype() == "html" else text)
        whole = "\n".join(filter(None, texts)).replace("\r\n", "\n").strip()
        return None if None in texts and not whole else whole.encode(errors="replace").decode()

    def _detached(self, number: str) -> bytes | None:
        for path in (self.path.parent.parent / "Attachments" / self.path.name.partition(".")[0] / number).glob("*"):
            with suppress(OSError), path.open("rb") as file:
                return file.read(PREVIEW_BYTES)
        return None


def read(path: Path, max_bytes: int = WHOLE_BYTES) -> Emlx:
    try:
        with path.open("rb") as file:
            declared, rest = int(file.readline(32)), file.read(max_bytes)
        # A partial file may declare the size that the message had before its attachments were taken out.
        if not rest.startswith(b"<?xml", declared) and rest.rstrip().endswith(b"</plist>"):
            declared = rest.rfind(b"<?xml")
        message = email.message_from_bytes(rest[:declared], policy=_BoundedHeaders())
        parts = list(islice(_leaves(message), MAX_PARTS))
    except (OSError, ValueError, RecursionError) as error:
        raise Unreadable(f"Mail's file for this message could not be read ({type(error).__name__}).") from error
    return Emlx(path, message, parts, cut=len(rest) == max_bytes and declared > max_bytes)
