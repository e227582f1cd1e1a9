"""xlsx, read as a stream of cells, so that empty space costs nothing."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import IO, Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element, iterparse, parse

from app.tables.sheets.addresses import cell_name, cell_position, column_number
from app.tables.sheets.formats import BUILT_IN, number_reader, plain, shows_text
from app.tables.sheets.lines import Filled

_ESCAPED = re.compile("_x([0-9A-Fa-f]{4})_")

# The first row and column, and the last. Rows count from 1, columns from 0.
Merged = tuple[int, int, int, int]


@dataclass
class Remarks:
    """What is known of a sheet, beside its cells, once its rows have been read."""

    merged: list[Merged] = field(default_factory=list)
    # The addresses of the formulas that were never calculated.
    uncalculated: list[str] = field(default_factory=list)
    # Those that are saved as 0, if all are and the workbook asks to be calculated when it is opened.
    zeros: list[str] = field(default_factory=list)
    # For each column with text that is meant as text, being formatted as Text or as a code: the last row with it.
    as_text: dict[int, int] = field(default_factory=dict)


class Package:
    """Parts are found through their relationships, in any letter case and with either kind of slash."""

    def __init__(self, file: IO[bytes]) -> None:
        self._archive = zipfile.ZipFile(file)
        self._members = {each.filename.replace("\\", "/").lstrip("/").lower(): each for each in self._archive.filelist}

    def __contains__(self, path: str) -> bool:
        return path.lower() in self._members

    def open(self, path: str) -> IO[bytes]:
        return self._archive.open(self._members[path.lower()])

    def links(self, path: str) -> dict[str, str]:
        """The parts that this one refers to, by the link's id and also by its type."""
        folder, name = posixpath.split(path)
        if (listing := posixpath.join(folder, "_rels", f"{name}.rels")).lower() not in self._members:
            return {}
        found = {}
        for link in parse(self.open(listing)).getroot():
            target = posixpath.normpath(posixpath.join("/", folder, unquote(link.get("Target", "")).replace("\\", "/")))
            if (part := target.lstrip("/")).lower() in self._members:
                found[link.get("Id", "")] = found[link.get("Type", "").rpartition("/")[2]] = part
        return found

    @property
    def main_part(self) -> str:
        return self.links("").get("officeDocument") or "xl/workbook.xml" * ("xl/workbook.xml" in self._members)


class Workbook:
    def __init__(self, package: Package) -> None:
        self._package, links = package, package.links(package.main_part)
        root = parse(package.open(package.main_part)).getroot()
        self._paths: dict[str, str] = {}
        # Whether each is visible.
        self.sheets: dict[str, bool] = {}
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            name, link = sheet.get("name", ""), next(value for key, value in sheet.items() if key.endswith("}id"))
            self._paths[name], self.sheets[name] = links[link], sheet.get("state", "visible") == "visible"
        if not self.sheets:
            raise ValueError("not a workbook")
        self._asks_for_calculation = _is_set(root, "calcPr", "fullCalcOnLoad")
        self._strings = list(self._shared_strings(links["sharedStrings"])) if "sharedStrings" in links else []
        codes = self._format_codes(links["styles"]) if "styles" in links else {}
        from_1904 = _is_set(root, "workbookPr", "date1904")
        self._styles: dict[str, Callable[[float], Any]] = {
            style: number_reader(code, from_1904) for style, code in codes.items()
        }
        self._text_styles = {style for style, code in codes.items() if shows_text(code)}

    def rows(self, name: str, remarks: Remarks) -> Iterator[tuple[int, Filled]]:
        number, has_calculated = 0, not self._asks_for_calculation
        for _, element in iterparse(self._package.open(self._paths[name])):
            if (tag := element.tag).endswith("}c"):
                continue
            if tag.endswith("}mergeCell") and ":" in (span := element.get("ref", "")):
                (top, left), (bottom, right) = map(cell_position, span.split(":"))
                remarks.merged.append((top + 1, left, bottom + 1, right))
            elif tag.endswith("}row"):
                space, number, index, cells = tag[:-3], int(element.get("r") or number + 1), -1, {}
                saved_tag, formula_tag = f"{space}v", f"{space}f"
                for cell in element.iterfind(f"{space}c"):
                    address, saved = cell.get("r"), cell.findtext(saved_tag)
                    index = column_number(address.rstrip("0123456789")) if address else index + 1
                    if (value := self._value(cell, saved)) != "":
                        cells[index] = value
                        if type(value) is str and cell.get("s", "0") in self._text_styles:
                            remarks.as_text[index] = number
                    if cell.find(formula_tag) is None:
                        continue
                    # A formula whose result is empty text is saved with the type `str`.
                    if value == "" and (saved is None or cell.get("t") != "str"):
                        remarks.uncalculated.append(cell_name(number - 1, index))
                    elif saved != "0":
                        has_calculated = True
                    elif not has_calculated:
                        remarks.zeros.append(cell_name(number - 1, index))
                element.clear()
                yield number, cells
        if has_calculated:
            remarks.zeros.clear()

    def _value(self, cell: Element, saved: str | None) -> Any:
        kind = cell.get("t", "n")
        if kind == "inlineStr" and (inline := cell.find("{*}is")) is not None:
            return _text(inline)
        if not saved:
            return "#N/A" if kind == "e" else ""
        if kind == "n":
            read: Callable[[float], Any] = self._styles.get(cell.get("s", "0"), plain)
            return read(float(saved))
        if kind == "s":
            return self._strings[int(saved)]
        if kind == "b":
            return saved in ("1", "true")
        if kind == "d":
            return plain(datetime.fromisoformat(saved) if saved[4:5] == "-" else time.fromisoformat(saved))
        return _unescaped(saved)

    def _shared_strings(self, path: str) -> Iterator[str]:
        for _, element in iterparse(self._package.open(path)):
            if element.tag.endswith("}si"):
                yield _text(element)
                element.clear()

    def _format_codes(self, path: str) -> dict[str, str]:
        styles = parse(self._package.open(path))
        named = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = BUILT_IN | {each.get("numFmtId", ""): each.get("formatCode", "") for each in named}
        used = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
        return {str(index): code for index, code in enumerate(used)}


def _is_set(root: Element, tag: str, attribute: str) -> bool:
    return any(each.get(attribute) in ("1", "true") for each in root.iterfind(f"{{*}}{tag}"))


def _text(string: Element) -> str:
    """Its runs, without the `rPh` that say how Japanese text is pronounced."""
    runs = (part for child in string if not child.tag.endswith("}rPh") for part in child.iter())
    return _unescaped("".join(part.text or "" for part in runs if part.tag.endswith("}t")))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
