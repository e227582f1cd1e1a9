"""The HTML of a page, a note or a mail as the text that a reader sees."""

import re
from html.parser import HTMLParser

from orbit_formats.raised import DOWN, LEVEL, UP, written_out

MAX_INDENT_LEVELS = 8
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {"div", "p", "li", "tr", "ul", "ol", "table", "blockquote", "pre", "hr"}
_UNSEEN = ("script", "style", "title")
_SPACES = re.compile(r"[ \t\r\n\f]+")


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._lists: list[int | None] = []  # the last number of each open list; None for bullets
        self._link: tuple[str, int] | None = None  # its address, and where its text starts
        self._unseen = self._in_cell = self._row_started = False
        self._verbatim = ""  # the open element whose white space counts

    def _ends_with(self, *endings: str) -> bool:
        return not self.parts or self.parts[-1].endswith(endings)

    def _break(self) -> None:
        if not self._ends_with("\n"):
            self.parts.append("\n")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._boundary(tag)
        if tag in _UNSEEN:
            self._unseen = True
        elif tag == "br":
            self.parts.append(" " if self._in_cell else "\n")
        elif tag in ("ul", "ol"):
            self._lists.append(0 if tag == "ol" else None)
        elif tag == "li":
            self._start_item()
        elif tag in ("td", "th"):
            if self._row_started:
                self.parts[-1:] = ["".join(self.parts[-1:]).rstrip(" ") + " | "]
            self._in_cell = self._row_started = True
        elif tag in ("sup", "sub"):
            self.parts.append(UP if tag == "sup" else DOWN)
        elif tag == "img":
            self.parts.append("[image]")
        elif tag in ("object", "embed") and (given.get("data") or given.get("src")):
            self.parts.append("[attachment]")
        elif tag == "a":
            self._link = (given.get("href", ""), len(self.parts))
        elif tag == "pre" or "Apple-tab-span" in given.get("class", ""):
            self._verbatim = tag

    def _boundary(self, tag: str) -> None:
        if tag in ("tr", "table"):
            self._in_cell = self._row_started = False
        if tag in BLOCKS and not self._in_cell:
            self._break()
        elif tag in BLOCKS and not self._ends_with(" ", "\n"):
            self.parts.append(" ")

    def _start_item(self) -> None:
        marker = "- "
        if self._lists and (last := self._lists[-1]) is not None:
            self._lists[-1], marker = last + 1, f"{last + 1}. "
        self.parts.append("  " * (min(len(self._lists), MAX_INDENT_LEVELS) - 1) + marker)

    def handle_endtag(self, tag: str) -> None:
        self._boundary(tag)
        if tag == self._verbatim:
            self._verbatim = ""
        elif tag in _UNSEEN:
            self._unseen = False
        elif tag in ("sup", "sub"):
            self.parts.append(LEVEL)
        elif tag in ("ul", "ol") and self._lists:
            self._lists.pop()
        elif tag == "a" and self._link:
            (address, start), self._link = self._link, None
            label = "".join(self.parts[start:]).strip()
            if address and not address.startswith(("#", "data:")) and address.removeprefix("mailto:") != label:
                self.parts.append(f" ({address})")

    def handle_data(self, data: str) -> None:
        if not self._verbatim:
            data = _SPACES.sub(" ", data)
            data = data.lstrip(" ") if self._ends_with(" ", "\n") else data
        if data and not self._unseen:
            self.parts.append(data)


def text_of(html: str) -> str:
    """List items start with "- " or "1. ", cells are joined by " | ", and a link is followed by its address."""
    reader = _Reader()
    # The parser raises on a marked section that it does not know, such as Outlook's, so they are made comments.
    reader.feed(html.replace("<![", "<! [") + "\n")
    # No close(): it retries an unfinished tag from every later "<", which takes quadratic time on a sender's HTML.
    lines = (each.rstrip() for each in written_out("".join(reader.parts)).replace("\xa0", " ").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip("\n")
