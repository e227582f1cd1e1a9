"""Getting a file's text. Parsers are given untrusted bytes, so they run in a process that can be ended."""

import codecs
import json
import subprocess
import sys
import tempfile

from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.arguments.jsontext import clean_text
from app.files.models import FileVersion
from app.files.naming import PDF, WORD
from app.files.store import BlobMissing, Store

SECONDS = 60
MEMORY_BYTES = 1024**3

_LARGEST_DOCUMENT = 256 * 1024**2
# Enough for the most characters that are kept, in any encoding.
_TEXT_BYTES = 4 * MAX_CONTENT_CHARS + 4096
_HEAD_BYTES = 1024
_READER = "app.files.extracting_process"
_CUT = f"Only the first {MAX_CONTENT_CHARS:,} characters are searchable and readable as text."


def extract(store: Store, key: str, version: FileVersion) -> tuple[str, str | None]:
    """The text, and a note if there is none or not all of it."""
    try:
        text, problem = _text(store, key, version)
    except BlobMissing:
        text, problem = "", "its bytes are not in the file store"
    if problem:
        return "", f"Not searchable: {problem}."
    return clean_text(text[:MAX_CONTENT_CHARS]), _CUT if len(text) > MAX_CONTENT_CHARS else None


def _text(store: Store, key: str, version: FileVersion) -> tuple[str, str | None]:
    if not version.size:
        return "", "it is empty"
    form = _form(b"".join(store.read(key, (0, min(version.size, _HEAD_BYTES)))), version.content_type)
    if form is None:
        return "", "it is not text, a PDF or a Word (.docx) document"
    if form != "text" and version.size > _LARGEST_DOCUMENT:
        return "", f"it is over {_LARGEST_DOCUMENT // 1024**2} MiB"
    wanted = min(version.size, _TEXT_BYTES if form == "text" else _LARGEST_DOCUMENT)
    form = "start-of-text" if wanted < version.size else form
    with tempfile.TemporaryFile() as copy:
        copy.writelines(store.read(key, (0, wanted)))
        copy.seek(0)
        limits = map(str, (MAX_CONTENT_CHARS + 1, MEMORY_BYTES, SECONDS))
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", _READER, form, *limits],
                stdin=copy,
                capture_output=True,
                timeout=SECONDS,
                check=True,
            )
        except subprocess.SubprocessError:
            return "", f"it could not be read within {SECONDS} seconds and {MEMORY_BYTES // 1024**2:,} MiB of memory"
    answer = json.loads(done.stdout)
    return answer.get("text", ""), answer.get("problem")


def _form(head: bytes, content_type: str) -> str | None:
    """By the bytes as well as the type, since callers often name none."""
    if head.startswith(b"%PDF-") or content_type == PDF:
        return "pdf"
    if content_type == WORD or (head.startswith(b"PK\x03\x04") and b"[Content_Types].xml" in head):
        return "word"
    if content_type.startswith(("audio/", "video/", "image/")) and content_type != "image/svg+xml":
        return None
    return "text" if b"\0" not in head or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None
