"""Whether a file is a note, and its text. The server asks this for an import, and the command for a sync."""

from app.core.arguments.fields import MAX_CONTENT_CHARS, MAX_REMARK_CHARS
from app.core.arguments.warnings import warn
from orbit_formats.decoding import decode

NOTE_ENDINGS = (".md", ".markdown", ".txt")
# The longest text and reasoning, in any encoding.
NOTE_BYTES = 5 * (MAX_CONTENT_CHARS + MAX_REMARK_CHARS)
TOO_LONG = f"It is over an entry's limit of {MAX_CONTENT_CHARS:,} characters, so it was stored as a file."
# As a share of the characters.
_MOST_NULS = 0.05


def note_text(data: bytes, command: str) -> str | None:
    """None for what has to be stored as a file. `command` is what the owner would run again."""
    if len(data) > NOTE_BYTES:
        warn(TOO_LONG)
        return None
    decoded = decode(data)
    if decoded is None or _is_binary(decoded.text) or decoded.garbled:
        warn(
            "It is not text in UTF-8, UTF-16 or Windows-1252, so it was stored as a file. "
            f"If it is a note, save it as UTF-8 and {command} again."
        )
        return None
    if decoded.is_windows_1252:
        warn(
            "It is not UTF-8 and was read as Windows-1252. "
            f"If letters look wrong, save it as UTF-8 and {command} again."
        )
    return decoded.text.replace("\0", "")


def _is_binary(text: str) -> bool:
    """Exports and crashes leave a stray NUL in text, or a run of them at its end."""
    unpadded = text.rstrip("\0")
    return unpadded.count("\0") > _MOST_NULS * len(unpadded)
