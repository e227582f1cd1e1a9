"""Small filters for numbers and words."""

import zlib

from markupsafe import Markup, escape

from app.briefing.leads import plain_text
from app.core.money import spend
from app.index.service import highlights

_HUES = 8
_PASSAGE_CHARS = 260
_CHARS_BEFORE_MATCH = 60


def number(value: float) -> str:
    return f"{value:,}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def money(amount: float | None, runs_without_cost: int = 0) -> str:
    return spend(amount, runs_without_cost)


def words(name: str) -> str:
    """`on_shift` as `On shift`."""
    return name.replace("_", " ").capitalize()


def hue(name: str) -> int:
    """One of the palette's hues, always the same for a name."""
    return zlib.crc32(name.encode()) % _HUES


def marked(text: str, query: str) -> Markup:
    """The text with the words that search matched in `<mark>`."""
    pieces, done = [], 0
    for start, end in highlights(query, text):
        if end > done:
            pieces += [escape(text[done:start]), Markup("<mark>{}</mark>").format(text[max(start, done) : end])]
            done = end
    return Markup().join([*pieces, text[done:]])


def passage(snippet: str, title: str, query: str) -> str:
    """Two lines' worth of a hit's snippet, starting shortly before the first match."""
    text = plain_text(snippet, title)
    first = min((start for start, _ in highlights(query, text)), default=0)
    start = text.rfind(" ", 0, first - _CHARS_BEFORE_MATCH) + 1 if first > 2 * _CHARS_BEFORE_MATCH else 0
    start = max(start, first - 2 * _CHARS_BEFORE_MATCH)
    end = start + _PASSAGE_CHARS
    return f"{'…' * bool(start)}{text[start:end]}{'…' * (end < len(text))}"
