"""Getting a file's text."""

import codecs
import tempfile
from functools import partial

from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.arguments.jsontext import clean_text
from app.files.models import FileVersion
from app.files.naming import PDF, WORD
from app.files.store import BlobMissing, Store
from orbit_formats.documents import pdf_text, plain_text, word_text
from orbit_formats.limited import Unreadable, read_limited

SECONDS = 60
MEMORY_BYTES = 1024**3

_LARGEST_DOCUMENT = 256 * 1024**2
# Enough for the most characters that are kept, in any encoding.
_TEXT_BYTES = 4 * MAX_CONTENT_CHARS + 4096
_HEAD_BYTES = 1024
_CUT = f"Only the first {MAX_CONTENT_CHARS:,} characters are searchable and readable as text."


def extract(store: Store, key: str, version: FileVersion) -> tuple[str, str | None]:
    """The text, and a note if there is none or not all of it."""
    try:
        text = _text(store, key, version)
    except BlobMissing:
        return "", "Not searchable: its bytes are not in the file store."
    except Unreadable as problem:
        return "", f"Not searchable: {problem}."
    if not text.strip():
        return "", "Not searchable: it has no text."
    return clean_text(text[:MAX_CONTENT_CHARS]), _CUT if len(text) > MAX_CONTENT_CHARS else None


def _text(store: Store, key: str, version: FileVersion) -> str:
    if not version.size:
        raise Unreadable("it is empty")
    form = _form(b"".join(store.read(key, (0, min(version.size, _HEAD_BYTES)))), version.content_type)
    if form is None:
        raise Unreadable("it is not text, a PDF or a Word (.docx) document")
    if form != "text" and version.size > _LARGEST_DOCUMENT:
        raise Unreadable(f"it is over {_LARGEST_DOCUMENT // 1024**2} MiB")
    wanted = min(version.size, _TEXT_BYTES if form == "text" else _LARGEST_DOCUMENT)
    read = partial(read_limited, seconds=SECONDS, memory_bytes=MEMORY_BYTES)
    most_chars = MAX_CONTENT_CHARS + 1
    with tempfile.TemporaryFile() as copy:
        copy.writelines(store.read(key, (0, wanted)))
        if form == "pdf":
            return str(read(pdf_text, copy, most_chars)[0])
        if form == "word":
            return str(read(word_text, copy, most_chars))
        return str(read(plain_text, copy, most_chars, wanted < version.size))


def _form(head: bytes, content_type: str) -> str | None:
    """By the bytes as well as the type, since callers often name none."""
    if head.startswith(b"%PDF-") or content_type == PDF:
        return "pdf"
    if content_type == WORD or (head.startswith(b"PK\x03\x04") and b"[Content_Types].xml" in head):
        return "word"
    if content_type.startswith(("audio/", "video/", "image/")) and content_type != "image/svg+xml":
        return None
    return "text" if b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None
