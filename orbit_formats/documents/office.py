"""Office documents and books, which anydoc parses.

It leaves out some of what a reader sees, such as raised digits, headers and comments. So each format has a `prepare`,
which rewrites those as ordinary text first, and returns any lines that belong after the document.
"""

import re
import struct
import zipfile
import zlib
from collections.abc import Callable
from typing import IO

import anydoc

from orbit_formats.documents import epub, opendocument, powerpoint, rtf, word
from orbit_formats.documents.layout import as_text
from orbit_formats.documents.package import Package
from orbit_formats.documents.reading import OLE, RTF
from orbit_formats.documents.result import DAMAGED, ENCRYPTED, Reading
from orbit_formats.limited import Unreadable

_NO_DOCUMENT = "no text can be taken from its format"
_BROKEN_ZIP = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    KeyError,
    ValueError,
    OSError,
    NotImplementedError,
)
_OLD_FORMAT = (
    "In this older format, raised digits read as ordinary ones, tracked deletions may show, and headers and comments "
    "are left out. A copy saved as .{}x is read in full."
)
_OFFICE: dict[bytes, anydoc.Format] = {b"document": "docx", b"presentation": "pptx", b"workbook": "xlsx"}
_ROOT_ELEMENT = re.compile(rb"<(?:[\w.-]+:)?(\w+)")
_OPENDOCUMENT: dict[str, anydoc.Format] = {"text": "odt", "presentation": "odp", "spreadsheet": "ods"}
_PREPARE: dict[str, Callable[[Package], list[str]]] = {
    "docx": word.prepare,
    "pptx": powerpoint.prepare,
    "epub": epub.prepare,
} | dict.fromkeys(_OPENDOCUMENT.values(), opendocument.prepare)


def office_text(file: IO[bytes], most_unpacked_mb: int, *, is_named: bool) -> Reading:
    """`is_named` says that the file's name or type promises a document, where any other zip is simply not one."""
    head = file.read(1024)
    file.seek(0)
    try:
        if head.startswith(OLE):
            data = file.read()
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise Unreadable(ENCRYPTED)
            form = anydoc.format_from_bytes(data)
            note = _OLD_FORMAT.format(form) if form in ("doc", "ppt") else ""
            return Reading(as_text(anydoc.to_document(data), []), note)
        if not head.startswith(b"PK") and RTF in head:
            return Reading(as_text(anydoc.to_document(rtf.prepare(file.read()[head.index(RTF) :]), "rtf"), []))
        data, form, after = _unpacked(file, most_unpacked_mb, is_named)
        return Reading(as_text(anydoc.to_document(data, form), after))
    except anydoc.EncryptedError:
        raise Unreadable(ENCRYPTED) from None
    except anydoc.ResourceLimitError:
        raise Unreadable("it is too large or too deeply nested to be read") from None
    except anydoc.UnsupportedError:
        raise Unreadable("it is damaged, or no text can be taken from its format") from None
    except anydoc.ConvertError:
        raise Unreadable(DAMAGED) from None


def _unpacked(file: IO[bytes], most_unpacked_mb: int, is_named: bool) -> tuple[bytes, anydoc.Format, list[str]]:
    try:
        package = Package(file, most_unpacked_mb)
        if not (is_named or "_rels/.rels" in package or "mimetype" in package):
            raise Unreadable(_NO_DOCUMENT)
        package.check_size()
        if not (form := _form(package)):
            raise Unreadable(DAMAGED if is_named else _NO_DOCUMENT)
        after = _PREPARE[form](package) if form in _PREPARE else []
        return package.repacked(), form, after
    except _BROKEN_ZIP:
        raise Unreadable(DAMAGED) from None


def _form(package: Package) -> anydoc.Format | None:
    for main in package.related("", "officeDocument"):
        root = _ROOT_ELEMENT.search(package.read(main)[:8192].replace(b"\0", b""))
        return _OFFICE.get(root[1]) if root else None
    if "META-INF/container.xml" in package:
        return "epub"
    if "META-INF/manifest.xml" in package and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise Unreadable(ENCRYPTED)
    if "content.xml" not in package:
        return None
    kinds = package.xml("content.xml").iterfind("{*}body/*")
    return next(filter(None, (_OPENDOCUMENT.get(kind.tag.rpartition("}")[2]) for kind in kinds)), None)
