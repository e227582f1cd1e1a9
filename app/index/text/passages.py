"""Cutting a text into passages at its natural breaks.

semantic-text-splitter does this too, but takes 20 s for 400,000 characters without a space. This is linear.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from app.core.arguments.fields import MAX_TITLE_CHARS

# About the 256 tokens that small embedding models read.
MAX_CHARS = 1000
_MAX_HEADING_CHARS, _LONGEST_IMPLIED_TITLE = 200, 200

# `re` is several times faster at finding a pattern that opens with one set of characters.
SENTENCE_END = re.compile(r"[.!?。！？](?:(?<=[。！？])|[\"')\]”’]*\s+(?![a-z]))")
_HEADING = re.compile(r"^(#{1,6})[ \t]+(\S.*)", re.MULTILINE)
_HEADING_OR_FENCE = re.compile(rf"{_HEADING.pattern}|^ {{0,3}}(?:```|~~~)", re.MULTILINE)
# A passage ends where one of these ends, the first that there is.
_BREAKS = (re.compile(r"\n(?=#{1,6}[ \t])"), re.compile(r"\n\r?\n"), re.compile(r"\n"), SENTENCE_END, re.compile(r"\s"))


class Passage(NamedTuple):
    start: int
    end: int
    # The headings that it stands under, outermost first.
    heading: str


def split(text: str) -> list[Passage]:
    """At least one passage, and together they are the whole text."""
    passages = []
    headings, open_headings = _headings(text), dict[int, str]()
    upcoming = next(headings, None)
    for start, end in _spans(text):
        while upcoming and upcoming.start() <= start:
            level = len(upcoming[1])
            open_headings = {above: words for above, words in open_headings.items() if above < level}
            open_headings[level] = upcoming[2][:_MAX_HEADING_CHARS].rstrip("# \t\r")
            upcoming = next(headings, None)
        passages.append(Passage(start, end, " / ".join(open_headings.values())[-_MAX_HEADING_CHARS:]))
    return passages


def in_context(title: str, text: str, passage: Passage) -> str:
    """The passage as it is indexed: under the document's title and its headings, unless it repeats them itself."""
    body = text[passage.start : passage.end]
    # An entry with no title is named after its first line, which may be a whole paragraph.
    if len(title) > _LONGEST_IMPLIED_TITLE and " ".join(text[: 2 * len(title)].split()).startswith(title):
        title = ""
    # A long title is indexed whole once, after the first passage, so that it does not drown out each of them.
    rest = [title] if len(title) > MAX_TITLE_CHARS and passage.start == 0 else []
    title = title[:MAX_TITLE_CHARS]
    opening = body[: len(title) + len(passage.heading) + 10]
    context = dict.fromkeys((title, *passage.heading.split(" / ")))
    return "\n".join([*(line for line in context if line not in opening), body, *rest])


def _headings(text: str) -> Iterator[re.Match[str]]:
    if "#" not in text:
        return
    in_code = False
    for found in _HEADING_OR_FENCE.finditer(text):
        if not found[1]:
            in_code = not in_code
        elif not in_code:
            yield found


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while (left := len(text) - start) > MAX_CHARS:
        # Aiming at equal lengths leaves no scrap at the end.
        aim = start + left // math.ceil(left / MAX_CHARS)
        end = _break_near(text, aim, start + MAX_CHARS // 3, min(start + MAX_CHARS, len(text) - MAX_CHARS // 5))
        yield start, end
        start = end
    yield start, len(text)


def _break_near(text: str, aim: int, earliest: int, latest: int) -> int:
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, earliest, latest)]:
            return min(ends, key=lambda end: abs(end - aim))
    return aim
