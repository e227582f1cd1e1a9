"""The parts and headers of a mail. The sender chose what is in them."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from itertools import islice
from unicodedata import normalize

from orbit_formats.decoding import decode
from orbit_formats.html_text import text_of

MAX_PARTS = 200
MAX_HEADER_CHARS = 4_000
# Mail programs name the first and write the second, which has more characters, such as the euro sign.
_WIDER = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "ks_c_5601-1987": "cp949"}


class _BoundedHeaders(Compat32):
    """The newer policies parse headers many times slower, and some of them in quadratic time."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return re.sub(r"\r?\n", "", value[:MAX_HEADER_CHARS]).encode(errors="surrogateescape").decode(errors="replace")


def decoded(raw: bytes, charset: str | None) -> str:
    if charset is None or charset == "us-ascii":
        guessed = None if raw.isascii() else decode(raw)
        return guessed.text if guessed and not guessed.garbled else raw.decode(errors="replace")
    try:
        return raw.decode(_WIDER.get(charset, charset), "replace")
    except (LookupError, ValueError):  # The sender named a charset that does not exist.
        return raw.decode(errors="replace")


def header_words(value: str) -> str:
    with suppress(HeaderParseError):
        value = "".join(
            part if isinstance(part, str) else decoded(part, charset or "raw-unicode-escape")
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


def parse(raw: bytes) -> Message:
    return email.message_from_bytes(raw, policy=_BoundedHeaders())


def parts_of(message: Message) -> list[tuple[str, Message]]:
    return list(islice(_leaves(message), MAX_PARTS))


def is_body(part: Message) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not part.get_filename()


def body_text(part: Message, raw: bytes) -> str:
    text = decoded(raw, part.get_content_charset())
    return text_of(text) if part.get_content_subtype() == "html" else text
