"""What people put onto a PDF's page: the values of its form, typed text and comments."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from orbit_formats.documents.pdf_letters import Box

_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_CHOSEN = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_WITHOUT_REMARK = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


class Entry(NamedTuple):
    name: str
    value: str
    # Set for what is read as part of the line that it is on.
    place: Box | None = None


def entries(page: pypdfium2.PdfPage) -> Iterator[Entry]:
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        try:
            entry = _entry(page.formenv, annotation)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
        if entry and entry.value:
            yield entry


def _entry(form: Any, annotation: Any) -> Entry | None:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind in _WITHOUT_REMARK or raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN:
        return None
    rectangle = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rectangle)
    place = Box(
        rectangle.left, min(rectangle.bottom, rectangle.top), rectangle.right, max(rectangle.bottom, rectangle.top)
    )
    if kind != raw.FPDF_ANNOT_WIDGET:
        remark = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        return Entry("Comment", remark, place if kind == raw.FPDF_ANNOT_FREETEXT else None)
    field = raw.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if field < 0:
        # Joining PDFs often loses the list of fields, and keeps the fields.
        name, value = (_string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T", b"V"))
        return None if value == "Off" else Entry(name, value, place)
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    name = name.rstrip(":") or _string(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if field in _TICKED:
        return Entry(name, value) if raw.FPDFAnnot_IsChecked(form, annotation) else None
    if field in _CHOSEN:
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = [at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at)]
        value = ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen) or value
    elif raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
        return None
    return Entry(name, value, place)


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw.decode("utf-16-le", "replace").rstrip("\0").split())
