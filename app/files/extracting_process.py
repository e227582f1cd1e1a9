"""Reads a file from standard input and prints its text, or why it has none, as JSON. A process of its own."""

import contextlib
import json
import os
import sys
import threading
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import BinaryIO
from xml.etree import ElementTree

from orbit_formats.decoding import decode

_WORD_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_WORD_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


class Unreadable(Exception):
    pass


def _text(file: BinaryIO) -> Iterator[str]:
    yield _decoded(file.read())


def _start_of_text(file: BinaryIO) -> Iterator[str]:
    """Up to the last separator, so that no character is cut in two."""
    data = file.read()
    yield _decoded(data[: max(map(data.rfind, b"\n ,"))])


def _decoded(data: bytes) -> str:
    if (decoded := decode(data)) is None or decoded.garbled:
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252")
    return decoded.text


def _pdf(file: BinaryIO) -> Iterator[str]:
    import pypdfium2

    try:
        for number, page in enumerate(pypdfium2.PdfDocument(file)):
            with contextlib.closing(page):
                text = page.get_textpage().get_text_bounded()
            # PDFium marks a hyphen at the end of a line like this.
            yield "\n\n" * bool(number) + text.replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", "")
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable("the PDF is encrypted" if locked else "the PDF is damaged") from None


def _word(file: BinaryIO) -> Iterator[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            if _WORD_PARTS[0] not in archive.namelist():
                raise Unreadable("it is not text, a PDF or a Word (.docx) document")
            for name in filter(archive.namelist().__contains__, _WORD_PARTS):
                for _, element in ElementTree.iterparse(archive.open(name)):
                    tag = element.tag.rpartition("}")[2]
                    # A `tab` with attributes sets a tab stop, and is not one.
                    if not (tag == "tab" and element.attrib):
                        yield element.text or "" if tag == "t" else _WORD_BREAKS.get(tag, "")
                    element.clear()
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, RuntimeError, EOFError, ValueError, OSError):
        raise Unreadable("the Word document is damaged or encrypted") from None


_FORMS: dict[str, Callable[[BinaryIO], Iterator[str]]] = {
    "text": _text,
    "start-of-text": _start_of_text,
    "pdf": _pdf,
    "word": _word,
}


def _limit(most_bytes: int, seconds: float) -> None:
    import resource

    def watch() -> None:
        """macOS does not enforce the limit below, and a server that was killed enforces no time limit."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if sys.platform == "darwin" and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > most_bytes:
                break
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))


def _read(form: str, most_chars: int) -> str:
    pieces, length = [], 0
    for piece in filter(None, _FORMS[form](sys.stdin.buffer)):
        pieces.append(piece)
        if (length := length + len(piece)) >= most_chars:
            break
    if not (text := "".join(pieces)[:most_chars]).strip():
        raise Unreadable("the PDF has no text, as with a scan" if form == "pdf" else "it has no text")
    return text


def main() -> None:
    form, most_chars, most_bytes, seconds = sys.argv[1:]
    if sys.platform != "win32":
        _limit(int(most_bytes), float(seconds))
    try:
        answer = {"text": _read(form, int(most_chars))}
    except Unreadable as problem:
        answer = {"problem": str(problem)}
    sys.stdout.write(json.dumps(answer))


if __name__ == "__main__":
    main()
