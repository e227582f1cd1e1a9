"""Names and media types. A name is only ever shown, or offered to whoever saves the file."""

import mimetypes
import re
import unicodedata
from pathlib import PurePosixPath
from urllib.parse import quote

from app.core.arguments.slugs import slugify

BINARY = "application/octet-stream"
PDF = "application/pdf"

_MAX_NAME_CHARS = 255
# Leaves room for a number, and for characters that grow when normalised.
_REF_CHARS = 150
# Control characters, line separators, and the overrides of text direction that disguise an ending.
_UNSEEN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_MEDIA_TYPE = re.compile(r"[a-z0-9][\w.+-]*/[a-z0-9][\w.+-]*", re.ASCII)
# Python's own table, without the machine's, so that every server gives a name the same type.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".epub": "application/epub+zip",
    ".gz": "application/gzip",
    ".jsonl": "application/jsonl",
    ".log": "text/plain",
    ".markdown": "text/markdown",
    ".md": "text/markdown",
    ".odp": "application/vnd.oasis.opendocument.presentation",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".rtf": "application/rtf",
    ".toml": "application/toml",
    ".webp": "image/webp",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".yaml": "application/yaml",
    ".yml": "application/yaml",
}


def plain_name(sent: str) -> str | None:
    """The last part of a path, on one line. None if nothing is left."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", sent))[-1]
    name = " ".join(_UNSEEN.sub(" ", last).split())
    if len(name) > _MAX_NAME_CHARS:
        raise ValueError(f"is {len(name):,} characters long, and the limit is {_MAX_NAME_CHARS}")
    return name if name.strip(". ") else None


def ref_for(path: str) -> str:
    try:
        return slugify(path[-_REF_CHARS:], keep=".")[-_REF_CHARS:]
    except ValueError:
        return "untitled"


def media_type(sent: str) -> str:
    bare = sent.partition(";")[0].strip().lower()
    if not _MEDIA_TYPE.fullmatch(bare):
        raise ValueError("must be a media type such as text/csv; leave it out to go by the name")
    return bare


def type_by_name(name: str) -> str | None:
    return _TYPES.get(PurePosixPath(name).suffix.lower())


def disposition(name: str, *, inline: bool = False) -> str:
    simple = re.sub(r"[^\w .()+,=@-]", "_", name, flags=re.ASCII)
    return f"{'inline' if inline else 'attachment'}; filename=\"{simple}\"; filename*=UTF-8''{quote(name, safe='')}"
