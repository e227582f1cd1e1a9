"""ods, read as a stream of rows. Repeated rows and cells are spelt out only where they hold something."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.etree.ElementTree import Element, iterparse, parse

from app.tables.sheets.addresses import cell_name
from app.tables.sheets.formats import plain, shows_text
from app.tables.sheets.lines import SHEET_COLUMNS, Filled
from app.tables.sheets.xlsx import Package, Remarks

_OFFICE, _TABLE, _TEXT, _STYLE, _NUMBER = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in "office table text style datastyle".split()
)
_DURATION = re.compile(r"(-)?P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_LONGEST_GAP = 1000


class OpenWorkbook:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._styles: dict[str, Element] = {}
        self.sheets: dict[str, bool] = {}
        if "styles.xml" in package:
            for styles in parse(package.open("styles.xml")).iterfind(f"{_OFFICE}styles"):
                self._learn(styles)
        is_spreadsheet = False
        for _, element in iterparse(package.open("content.xml")):
            if element.tag == f"{_TABLE}table-row":
                element.clear()
            elif element.tag == f"{_OFFICE}automatic-styles":
                self._learn(element)
            elif element.tag == f"{_OFFICE}spreadsheet":
                is_spreadsheet = True
                for sheet in element.iterfind(f"{_TABLE}table"):
                    style = self._styles.get(sheet.get(f"{_TABLE}style-name", ""), ())
                    is_hidden = any(each.get(f"{_TABLE}display") == "false" for each in style)
                    self.sheets[sheet.get(f"{_TABLE}name", "")] = not is_hidden
        if not is_spreadsheet:
            raise ValueError("not a workbook")
        formats = {name: self._format(name) for name in self._styles}
        self._text_styles = {name for name, found in formats.items() if any(map(shows_text, found))}
        self._code_styles = {name for name in self._text_styles if "@" not in formats[name]}

    def rows(self, name: str, remarks: Remarks) -> Iterator[tuple[int, Filled]]:
        number, depth, is_wanted = 1, 0, False
        # The columns' styles, and the index at which each ends.
        styles: list[str] = []
        ends: list[int] = []
        for event, element in iterparse(self._package.open("content.xml"), ("start", "end")):
            if element.tag == f"{_TABLE}table":
                depth += 1 if event == "start" else -1
                if is_wanted and not depth:
                    return
                is_wanted = is_wanted or (depth == 1 and element.get(f"{_TABLE}name") == name)
            elif event == "start" or depth != 1:
                continue
            elif element.tag == f"{_TABLE}table-column" and is_wanted:
                styles.append(element.get(f"{_TABLE}default-cell-style-name", ""))
                ends.append(sum(ends[-1:]) + _count(element, "columns-repeated"))
            elif element.tag == f"{_TABLE}table-row":
                if is_wanted:
                    times = _count(element, "rows-repeated")
                    if cells := self._cells(element, number, styles, ends, remarks):
                        yield from ((each, cells) for each in range(number, number + times))
                    number += times
                element.clear()

    def _cells(self, row: Element, number: int, styles: list[str], ends: list[int], remarks: Remarks) -> Filled:
        cells, start = {}, 0
        for cell in row:
            places = range(start, min(start + _count(cell, "columns-repeated"), SHEET_COLUMNS))
            start = places.stop
            is_formula = f"{_TABLE}formula" in cell.attrib
            if cell.tag != f"{_TABLE}table-cell" or not (len(cell) or is_formula or _kind(cell)):
                continue
            shown = "\n".join(map(_text, cell.iterfind(f"{_TEXT}p")))
            value = _value(cell, shown)
            down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
            own_style = cell.get(f"{_TABLE}style-name") or row.get(f"{_TABLE}default-cell-style-name")
            for index in places:
                style = own_style or (styles[at] if (at := bisect_right(ends, index)) < len(styles) else "")
                is_code = style in self._code_styles and type(value) is int and value >= 0 and shown.strip("#")
                if value != "":
                    cells[index] = shown if is_code else value
                    if style in self._text_styles and type(cells[index]) is str:
                        remarks.as_text[index] = number
                elif is_formula and not len(cell) and _kind(cell) != "string":
                    remarks.uncalculated.append(cell_name(number - 1, index))
                if down or across:
                    remarks.merged.append((number, index, number + down, index + across))
        return cells

    def _learn(self, styles: Element) -> None:
        self._styles |= {style.get(f"{_STYLE}name", ""): style for style in styles}

    def _format(self, name: str) -> list[str]:
        """A cell style's number format, with any that it gives way to under a condition."""
        seen = set()
        while name in self._styles and name not in seen:
            seen.add(name)
            style = self._styles[name]
            if (found := self._styles.get(style.get(f"{_STYLE}data-style-name", "none"))) is not None:
                others = (each.get(f"{_STYLE}apply-style-name") for each in found.iterfind(f"{_STYLE}map"))
                codes = [_code(self._styles[other]) for other in others if other in self._styles]
                # Accounting formats end in a section for text, and are not the format Text.
                return codes if codes and _code(found) == "@" else [_code(found), *codes]
            name = style.get(f"{_STYLE}parent-style-name", "none")
        return []


def _code(style: Element) -> str:
    """As Excel would write it, as far as that tells a code such as 00000-0000 from an amount."""
    if style.tag == f"{_NUMBER}text-style":
        return "@"
    digits = style.find(f"{_NUMBER}number")
    if style.tag != f"{_NUMBER}number-style" or digits is None:
        return ""
    if digits.get(f"{_NUMBER}decimal-places", "0") != "0" or digits.get(f"{_NUMBER}grouping") == "true":
        return ""
    # By the number of digits to their right.
    inside = {int(each.get(f"{_NUMBER}position", 0)): each.text or "" for each in digits}
    zeros = int(digits.get(f"{_NUMBER}min-integer-digits", 0))
    places = reversed(range(min(max(zeros, max(inside, default=0) + 1), 40)))
    before = "".join(each.text or "" for each in style[: list(style).index(digits)] if each.tag == f"{_NUMBER}text")
    return f'"{before}"' + "".join(f'{"0" if at < zeros else "#"}"{inside.get(at, "")}"' for at in places)


def _count(element: Element, name: str) -> int:
    return max(int(element.get(f"{_TABLE}number-{name}", 1)), 1)


def _kind(cell: Element) -> str:
    return cell.get(f"{_OFFICE}value-type", "")


def _value(cell: Element, shown: str) -> Any:
    kind = _kind(cell)
    # Some programs save an error as the number 0, and only show what it is.
    if (
        shown.startswith(("#", "Err:"))
        and cell.get(f"{_OFFICE}value", "0") == "0"
        and f"{_TABLE}formula" in cell.attrib
    ):
        return shown
    if kind in ("float", "percentage", "currency") and (number := cell.get(f"{_OFFICE}value")):
        return plain(float(number))
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "").lower() in ("true", "1")
    if kind == "date" and (day := cell.get(f"{_OFFICE}date-value", "")):
        return plain(datetime.fromisoformat(day))
    if kind == "time" and (parts := _DURATION.fullmatch(cell.get(f"{_OFFICE}time-value", ""))):
        days, hours, minutes, seconds = (float(part or 0) for part in parts.groups()[1:])
        span = timedelta(days=days, hours=hours, minutes=minutes, seconds=round(seconds, 3))
        return plain(-span if parts[1] else span if span.days else (datetime.combine(date.min, time.min) + span).time())
    return cell.get(f"{_OFFICE}string-value") or shown


def _text(element: Element) -> str:
    if element.tag == f"{_TEXT}s":
        return " " * min(int(element.get(f"{_TEXT}c", 1)), _LONGEST_GAP)
    if element.tag in (f"{_TEXT}tab", f"{_TEXT}line-break"):
        return "\t" if element.tag.endswith("tab") else "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
