"""Mail's message files: a byte count, the MIME message, and a property list. The sender chose what is in them."""

from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import getaddresses
from pathlib import Path

from mac_agent.areas.mail.model import Person
from mac_protocol.errors import Unreadable
from orbit_formats.mime import body_text, header_words, is_body, parse, parts_of

PREVIEW_BYTES = 512 * 1024
WHOLE_BYTES = 16 * 2**20
_DETACHED = "X-Apple-Content-Length"


@dataclass(frozen=True)
class Emlx:
    path: Path
    message: Message
    parts: list[tuple[str, Message]]
    cut: bool  # the file is larger than what was read

    def header(self, name: str) -> str:
        return header_words(self.message.get(name, "")).strip()

    def people(self, name: str) -> list[Person]:
        found = getaddresses(self.message.get_all(name, []))
        return [Person(header_words(person), address) for person, address in found if address]

    @property
    def attachments(self) -> list[str]:
        return [header_words(name) for _, part in self.parts if (name := part.get_filename())]

    def text(self) -> str | None:
        """None if Mail has not downloaded the parts that hold it."""
        texts: list[str | None] = []
        for number, part in self.parts:
            if is_body(part):
                raw = part.get_payload(decode=True) or (self._detached(number) if _DETACHED in part else b"")
                texts.append(body_text(part, raw) if isinstance(raw, bytes) else None)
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
        message = parse(rest[:declared])
        parts = parts_of(message)
    except (OSError, ValueError, RecursionError) as error:
        raise Unreadable(f"Mail's file for this message could not be read ({type(error).__name__}).") from error
    return Emlx(path, message, parts, cut=len(rest) == max_bytes and declared > max_bytes)
