"""The text of a file. Each reader here is run through `read_limited`, and stops at about `most_chars` characters."""

from contextlib import closing
from typing import IO

from orbit_formats.decoding import decode
from orbit_formats.limited import Unreadable


def plain_text(file: IO[bytes], most_chars: int, is_cut: bool) -> str:
    data = file.read()
    # The start of a longer file is read up to its last separator, so that no character is cut in two.
    decoded = decode(data[: max(map(data.rfind, b"\n ,"))] if is_cut else data)
    if decoded is None or decoded.garbled:
        raise Unreadable("it is not text in UTF-8, UTF-16 or Windows-1252")
    return decoded.text[:most_chars]


def pdf_text(file: IO[bytes], most_chars: int) -> tuple[str, int, int]:
    """The text, the number of pages that were read, and the number of all pages."""
    import pypdfium2

    pages: list[str] = []
    chars = 0
    try:
        document = pypdfium2.PdfDocument(file)
        while len(pages) < len(document) and chars < most_chars:
            with closing(document[len(pages)]) as page:
                text = page.get_textpage().get_text_bounded()
            # PDFium marks a hyphen at the end of a line like this.
            pages.append(text.replace("\r\n", "\n").replace("\x02", "").replace("\ufffe", "").strip())
            chars += len(pages[-1])
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable("the PDF is encrypted and needs a password" if locked else "the PDF is damaged") from None
    if not chars:
        raise Unreadable("the PDF has no text layer, as with a scan")
    return "\n\n".join(filter(None, pages)), len(pages), len(document)


def word_text(file: IO[bytes], most_chars: int) -> str:
    from office_oxide import Document, OfficeOxideError

    try:
        text = Document.from_bytes(file.read(), "docx").plain_text()
    except OfficeOxideError:
        raise Unreadable("it is not a Word (.docx) document, or is damaged or encrypted") from None
    # People type a plain hyphen when they search for a non-breaking one.
    return text.strip()[:most_chars].replace("\u2011", "-")
