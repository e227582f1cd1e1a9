"""A page's characters. A PDF only says where each is drawn, so accents and powers are told by their places."""

import ctypes
import re
import unicodedata
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from orbit_formats.raised import DOWN, LEVEL, UP, written_out

_ACCENTS = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_ACCENTS))}\u0300-\u036f]")
# Looking at every character would take too long. PDFium takes a raised letter for the start of a line.
_FIGURE = re.compile(r"[\d+−-]|(?<=\n)\w")
_SPARE_SPACES = re.compile(r"(?<=\S ) +(?=\S)|(?<! ) +$", re.M)
_STACKED = re.compile(r"(?<=\d)\s{1,2}(\d{1,4})\b")
# PDFium puts the first two in place of a hyphen and the line break after it.
_PLAIN = str.maketrans(
    {"\x02": "-\n", "\ufffe": "-\n", "\r": None, "\0": None}
    | {ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"}
)
# In characters. Some programs draw a line's accents after all its letters.
_ACCENT_REACH = 120


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


class Letters:
    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page, handle = page, page.raw
        self._drawn = "".join(
            chr(min(raw.FPDFText_GetUnicode(handle, at), 0x10FFFF)) for at in range(page.count_chars())
        )
        # What each drawn character reads as.
        self._read = list(self._drawn)
        self._boxes: dict[int, Box] = {}
        for accent in _ACCENT.finditer(self._drawn):
            self._join_accent(accent.start())
        fractions = {at for below in _STACKED.finditer(self._drawn) for at in self._join_fraction(below)}
        self._mark_shifted(fractions)

    def text(self) -> str:
        # PDFium gives a character above U+FFFF in two halves.
        whole = "".join(self._read).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return unicodedata.normalize("NFC", _SPARE_SPACES.sub("", written_out(whole.translate(_PLAIN)))).strip()

    def add_after_label(self, field: Box, value: str) -> bool:
        """Put a field's value after the text to its left. False if there is none."""
        beside = [
            (box.right, at)
            for at, char in enumerate(self._drawn)
            if not char.isspace()
            and field.bottom <= ((box := self._box(at)).bottom + box.top) / 2 <= field.top
            and box.left < field.left
        ]
        if beside:
            self._read[max(beside)[1]] += f" {value} "
        return bool(beside)

    def _box(self, at: int) -> Box:
        if at not in self._boxes:
            self._boxes[at] = Box(*self._page.get_charbox(at))
        return self._boxes[at]

    def _is_made_up(self, at: int) -> bool:
        """Whether this is a space or a line break that PDFium put in for a gap."""
        return 0 <= at < len(self._drawn) and raw.FPDFText_IsGenerated(self._page.raw, at) == 1

    def _join_accent(self, at: int) -> None:
        accent, char = self._box(at), self._drawn[at]
        middle = (accent.left + accent.right) / 2
        reach = 2 if char.isascii() else _ACCENT_REACH
        for near in sorted(range(max(at - reach, 0), min(at + reach + 1, len(self._drawn))), key=lambda n: abs(n - at)):
            if not self._drawn[near].isalpha() or self._drawn[near] in _ACCENTS:
                continue
            box = self._box(near)
            gap = max(accent.bottom - box.top, box.bottom - accent.top)
            if box.left <= middle <= box.right and gap < (box.top - box.bottom) * 0.6:
                self._read[near] = self._read[near].replace("ı", "i") + _ACCENTS.get(char, char)
                self._read[at] = ""
                self._close_gap(at)
                return

    def _close_gap(self, at: int) -> None:
        """The step back to draw an accent can pass for a space."""
        before, after = at - 1, at + 1
        while self._is_made_up(before):
            before -= 1
        while self._is_made_up(after):
            after += 1
        if before >= 0 and after < len(self._drawn) and self._touch(before, after):
            self._read[before + 1 : after] = [""] * (after - before - 1)

    def _touch(self, first: int, second: int) -> bool:
        one, other = (Box(*self._page.get_charbox(at, loose=True)) for at in (first, second))
        height = one.top - one.bottom
        return abs(other.left - one.right) < height * 0.15 and other.bottom < one.top and one.bottom < other.top

    def _join_fraction(self, below: re.Match[str]) -> range:
        """Two numbers, one over the other, with the line of text between them. Returns where they are."""
        start = last = below.start() - 1
        upper, lower = self._baseline(last), self._baseline(below.start(1))
        if upper - lower < 1:
            return range(0)
        while start and self._drawn[start - 1].isdigit() and abs(self._baseline(start - 1) - upper) < 0.3:
            start -= 1
        base = start - 1
        while base >= 0 and self._drawn[base].isspace():
            base -= 1
        over = self._box(start).left + self._box(last).right
        under = self._box(below.start(1)).left + self._box(below.end() - 1).right
        size = self._size(last)
        is_stacked = abs(over - under) < size and upper - lower < size * 1.7
        if base < 0 or not is_stacked or not lower + 1 < self._baseline(base) < upper - 1:
            return range(0)
        if not 0 <= self._box(start).left - self._box(base).right < size:
            return range(0)
        self._read[base + 1 : start] = [""] * (start - base - 1)
        self._read[last + 1 : below.start(1)] = [""] * (below.start(1) - last - 1)
        self._read[start], self._read[last + 1] = f" {self._read[start]}", "/"
        self._rejoin_line(below.end())
        return range(start, below.end())

    def _mark_shifted(self, fractions: set[int]) -> None:
        """Smaller characters that start right after a character, above or below its line."""
        end = 0
        for figure in _FIGURE.finditer(self._drawn):
            start = figure.start()
            base = start - 1
            while base >= 0 and self._drawn[base].isspace() and self._is_made_up(base):
                base -= 1
            if start <= end or start in fractions or base < 0 or self._drawn[base].isspace():
                continue
            line = self._baseline(start)
            rise = line - self._baseline(base)
            if abs(rise) < 0.5 or not self._touch(base, start) or self._size(start) > self._size(base) * 0.9:
                continue
            end = start + 1
            while end < len(self._drawn) and not self._drawn[end].isspace() and abs(self._baseline(end) - line) < 0.3:
                end += 1
            self._read[base + 1 : start] = [""] * (start - base - 1)
            self._read[start] = (UP if rise > 0 else DOWN) + self._read[start]
            self._read[end - 1] += LEVEL
            self._rejoin_line(end)

    def _rejoin_line(self, end: int) -> None:
        """The step back to the line can pass for a line break."""
        if self._drawn[end : end + 2] == "\r\n" and end + 2 < len(self._drawn):
            one, other = self._box(end - 1), self._box(end + 2)
            if -1 <= other.left - one.right < self._size(end + 2):
                self._read[end + 1] = "" if self._touch(end - 1, end + 2) else " "

    def _baseline(self, at: int) -> float:
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._page.raw, at, x, y)
        return y.value

    def _size(self, at: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._page.raw, at, matrix)
        return float(raw.FPDFText_GetFontSize(self._page.raw, at) * abs(matrix.d))
