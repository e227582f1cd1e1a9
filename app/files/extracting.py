"""Getting a file's text."""

import codecs
import tempfile
from functools import partial

from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.arguments.jsontext import clean_text
from app.files.models import FileVersion
from app.files.store import BlobMissing, Store
from orbit_formats.documents.reading import document_text, form_of, plain_text
from orbit_formats.documents.result import Reading
from orbit_formats.limited import Unreadable, read_limited

# Raise this when documents are read differently, and the stored ones are read again.
READERS = 1
SECONDS = 60
MEMORY_BYTES = 1024**3

_LARGEST_DOCUMENT = 256 * 1024**2
_MOST_UNPACKED_MB = 500
# Enough for the most characters that are kept, in any encoding.
_TEXT_BYTES = 4 * MAX_CONTENT_CHARS + 4096
_HEAD_BYTES = 1024
_CUT = f"Only the first {MAX_CONTENT_CHARS:,} characters are searchable and readable as text."


def extract(store: Store, key: str, version: FileVersion) -> Reading:
    """The text, with a note if there is none or not all of it."""
    try:
        text, note, other_spellings, pages = _read(store, key, version)
    except BlobMissing:
        return Reading("", "Not searchable: its bytes are not in the file store.")
    except Unreadable as problem:
        return Reading("", f"Not searchable: {problem}.")
    if not text.strip():
        return Reading("", "Not searchable: it has no text.")
    note = f"{note} {_CUT}".strip() if pages or len(text) > MAX_CONTENT_CHARS else note
    return Reading(clean_text(text[:MAX_CONTENT_CHARS]), note, clean_text(other_spellings))


def is_document(store: Store, key: str, version: FileVersion) -> bool:
    try:
        return bool(version.size and form_of(_head(store, key, version), version.name, version.content_type))
    except BlobMissing:
        return False


def _head(store: Store, key: str, version: FileVersion) -> bytes:
    return b"".join(store.read(key, (0, min(version.size, _HEAD_BYTES))))


def _read(store: Store, key: str, version: FileVersion) -> Reading:
    if not version.size:
        raise Unreadable("it is empty")
    head = _head(store, key, version)
    form = form_of(head, version.name, version.content_type)
    if not form and not _may_be_text(head, version.content_type):
        raise Unreadable("it is not text or a document")
    if form and version.size > _LARGEST_DOCUMENT:
        raise Unreadable(f"it is over {_LARGEST_DOCUMENT // 1024**2} MiB")
    wanted = version.size if form else min(version.size, _TEXT_BYTES)
    read = partial(read_limited, seconds=SECONDS, memory_bytes=MEMORY_BYTES)
    most_chars = MAX_CONTENT_CHARS + 1
    with tempfile.TemporaryFile() as copy:
        copy.writelines(store.read(key, (0, wanted)))
        if form:
            return Reading(*read(document_text, copy, form, most_chars, _MOST_UNPACKED_MB))
        return Reading(*read(plain_text, copy, most_chars, wanted < version.size))


def _may_be_text(head: bytes, content_type: str) -> bool:
    if content_type.startswith(("audio/", "video/", "image/")) and content_type != "image/svg+xml":
        return False
    return b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
