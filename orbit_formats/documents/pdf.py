"""The text of a PDF, with what was typed into its form."""

from contextlib import closing
from typing import IO

import pypdfium2

from orbit_formats.documents.hyphens import rejoined
from orbit_formats.documents.pdf_forms import entries
from orbit_formats.documents.pdf_letters import Letters
from orbit_formats.documents.result import Reading
from orbit_formats.limited import Unreadable

_PAGES_NAMED = 10
# A scanner may stamp a date or a page number on a page that is otherwise a picture.
_STAMP_CHARS = 40


def pdf_text(file: IO[bytes], most_chars: int) -> Reading:
    try:
        document = pypdfium2.PdfDocument(file)
        document.init_forms()
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        raise Unreadable("the PDF is encrypted and needs a password" if locked else "the PDF is damaged") from None
    pages: list[str] = []
    scanned, damaged, chars = [], [], 0
    with closing(document):
        total = len(document)
        while len(pages) < total and chars < most_chars:
            text = ""
            try:
                with closing(document[len(pages)]) as page:
                    text = _page_text(page)
                    if len(text) < _STAMP_CHARS and _is_picture(page):
                        scanned.append(len(pages) + 1)
            except pypdfium2.PdfiumError:
                damaged.append(len(pages) + 1)
            pages.append(text)
            chars += len(text)
    if not chars:
        raise Unreadable("the PDF is damaged" if damaged else "the PDF has no text layer, as with a scan")
    text, other_spellings = rejoined("\n\n".join(filter(None, pages)))
    causes = {"No text layer, as with a scan, on": scanned, "Damaged and left out:": damaged}
    note = " ".join(f"{cause} {_named(numbers)}." for cause, numbers in causes.items() if numbers)
    return Reading(text, note, other_spellings, (len(pages), total) if len(pages) < total else None)


def _page_text(page: pypdfium2.PdfPage) -> str:
    letters = Letters(page.get_textpage())
    below = [
        f"{entry.name}: {entry.value}"
        for entry in entries(page)
        if not (entry.place and letters.add_after_label(entry.place, entry.value))
    ]
    return "\n".join([letters.text(), *below]).strip()


def _is_picture(page: pypdfium2.PdfPage) -> bool:
    width, height = page.get_size()
    boxes = (picture.get_bounds() for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))
    return bool(sum((right - left) * (top - bottom) for left, bottom, right, top in boxes) > width * height / 2)


def _named(numbers: list[int]) -> str:
    more = f" and {len(numbers) - _PAGES_NAMED:,} more" if len(numbers) > _PAGES_NAMED else ""
    return f"page{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:_PAGES_NAMED]))}{more}"
