"""The readers. Each stops at about `most_chars` characters, and imports its parser in the child process only."""

import re
from pathlib import PurePosixPath
from typing import IO

from orbit_formats.decoding import decode
from orbit_formats.documents.result import Reading
from orbit_formats.limited import Unreadable

ZIP, OLE, RTF = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_ZIPPED = frozenset(".docx .docm .dotx .pptx .pptm .ppsx .potx .xlsx .xlsm .odt .ott .odp .otp .ods .ots .epub".split())
_ZIPPED_TYPES = ("application/vnd.openxmlformats-", "application/vnd.oasis.opendocument.", "application/epub+zip")
_MAIL_HEADER = re.compile(rb"^(from|to|subject|date|received|return-path|message-id|mime-version):", re.I | re.M)
_LEADING = b"\xef\xbb\xbf \t\r\n"


def form_of(head: bytes, name: str, content_type: str | None = None) -> str | None:
    """What `document_text` would read a file as. The first bytes count most, since names and types are often wrong."""
    start, suffix, content_type = head.lstrip(_LEADING), PurePosixPath(name).suffix.lower(), content_type or ""
    if start.startswith(b"%PDF-"):
        return "pdf"
    if start.startswith((ZIP, OLE, RTF)):
        is_named = suffix in _ZIPPED or content_type.startswith(_ZIPPED_TYPES)
        return "archive" if start.startswith(ZIP) and not is_named else "office"
    if suffix == ".pdf" or content_type == "application/pdf":
        return None if content_type.startswith("text/") else "pdf"
    if suffix in _ZIPPED or content_type.startswith(_ZIPPED_TYPES):
        return None if content_type.startswith("text/") or "flat-xml" in content_type else "office"
    if suffix == ".eml" or content_type == "message/rfc822":
        return "mail"
    return "mail" if not suffix and _MAIL_HEADER.match(start) and len(_MAIL_HEADER.findall(start)) > 3 else None


def document_text(file: IO[bytes], form: str, most_chars: int, most_unpacked_mb: int) -> Reading:
    if form == "pdf":
        from orbit_formats.documents.pdf import pdf_text

        return pdf_text(file, most_chars)
    if form == "mail":
        from orbit_formats.documents.mail import mail_text

        reading = mail_text(file.read().lstrip(_LEADING))
    else:
        from orbit_formats.documents.office import office_text

        reading = office_text(file, most_unpacked_mb, is_named=form == "office")
    return reading._replace(text=reading.text[:most_chars])


def plain_text(file: IO[bytes], most_chars: int, is_cut: bool) -> Reading:
    data = file.read()
    # The start of a longer file is read up to its last separator, so that no character is cut in two.
    decoded = decode(data[: max(map(data.rfind, b"\n ,"))] if is_cut else data)
    if decoded is None or decoded.garbled:
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252")
    return Reading(decoded.text[:most_chars])
