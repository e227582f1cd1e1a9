"""What calamine leaves unread in xlsx: leading zeros that come from a format, as in a Zip Code, and error cells."""

import io
import re
import zipfile
from typing import Any
from xml.etree import ElementTree

from xlsxwriter.utility import xl_cell_to_rowcol

_STYLES = "xl/styles.xml"
_ERROR_MARK = b't="e"'
_PADDED = re.compile("0{2,}")


def restore_zeros(file: io.BytesIO, sheet_name: str, rows: dict[int, list[Any]]) -> None:
    """Turn the whole numbers of padded cells into the text that they show. `rows` are by their number."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        if _STYLES not in archive.namelist() or not (widths := _padded_styles(archive)):
            return
        with archive.open(_sheet_path(archive, sheet_name)) as sheet:
            for _, element in ElementTree.iterparse(sheet):
                if (width := widths.get(element.get("s", ""))) and element.tag.endswith("}c") and element.get("r"):
                    index, column = xl_cell_to_rowcol(element.get("r"))
                    row = rows.get(index + 1, [])
                    if column < len(row) and type(row[column]) is int and row[column] >= 0:
                        row[column] = f"{row[column]:0{width}}"
                element.clear()


def restore_errors(file: io.BytesIO, sheet_name: str, rows: dict[int, list[Any]]) -> None:
    """Give a cell such as #DIV/0! the text that it shows, as a CSV file would. Empty, it would pass for no value."""
    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return
        xml = archive.read(_sheet_path(archive, sheet_name))
    if _ERROR_MARK not in xml:
        return
    width = max(map(len, rows.values()), default=0)
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.endswith("}c") and element.get("t") == "e" and element.get("r"):
            index, column = xl_cell_to_rowcol(element.get("r"))
            row = rows.setdefault(index + 1, [])
            row += [""] * (max(width, column + 1) - len(row))
            row[column] = element.findtext("{*}v") or "#ERROR"
        elif element.tag.endswith("}row"):
            element.clear()


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    """How many digits each such style shows."""
    styles = ElementTree.fromstring(archive.read(_STYLES))
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/{*}numFmt")}
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(index): len(code) for index, code in enumerate(used) if _PADDED.fullmatch(code)}


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    sheet = next(each for each in sheets if each.get("name") == name)
    link = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"
