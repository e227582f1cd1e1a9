"""What changed between two texts, line by line, with the changed words marked."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, takewhile

from markupsafe import Markup, escape
from patiencediff import PatienceSequenceMatcher

_CONTEXT = 2
_MOST_LINES = 1_000
_MOST_LINES_IN_A_ROW = 300
_LONGEST_LINE = 4_000
# Matching words takes quadratic time or worse. Past these sizes, lines are shown without marks.
_MOST_WORDS = 300
_MOST_MARKED_LINES = 30
_TOKEN = re.compile(r"\w+\s*|\W")


def render(old: str, new: str) -> Markup:
    """As a filter: `old | diff(new)`."""
    if old == new:
        return Markup('<p class="muted">The text is the same.</p>')
    lines = list(islice(_lines(old.splitlines(), new.splitlines()), _MOST_LINES + 1))
    if len(lines) > _MOST_LINES:
        lines[-1] = _line("gap", f"More changes follow. Only the first {_MOST_LINES:,} lines are shown.")
    return Markup('<div class="diff">{}</div>').format(Markup().join(lines))


def _lines(old: list[str], new: list[str]) -> Iterator[Markup]:
    # difflib takes quadratic time or worse on a long text.
    parts = [(old[a:b], new[c:d]) for _, a, b, c, d in PatienceSequenceMatcher(None, old, new).get_opcodes()]
    marks_left = _MOST_MARKED_LINES
    for place, (before, after) in enumerate(parts):
        if before == after:
            yield from _unchanged(before, first=place == 0, last=place == len(parts) - 1)
            continue
        pairs = [_marked(*pair) for pair in islice(zip(before, after, strict=False), marks_left)]
        marks_left -= len(pairs)
        yield from _side("removed", [pair[0] for pair in pairs] + before[len(pairs) :])
        yield from _side("added", [pair[1] for pair in pairs] + after[len(pairs) :])


def _side(kind: str, lines: list[str]) -> Iterator[Markup]:
    yield from (_line(kind, text) for text in lines[:_MOST_LINES_IN_A_ROW])
    if len(lines) > _MOST_LINES_IN_A_ROW:
        yield _line("gap", f"{len(lines) - _MOST_LINES_IN_A_ROW:,} more lines {kind}")


def _unchanged(lines: list[str], *, first: bool, last: bool) -> Iterator[Markup]:
    head, tail = 0 if first else _CONTEXT, 0 if last else _CONTEXT
    hidden = len(lines) - head - tail
    if hidden <= _CONTEXT:
        yield from (_line("same", text) for text in lines)
        return
    yield from (_line("same", text) for text in lines[:head])
    yield _line("gap", f"{hidden:,} unchanged lines")
    yield from (_line("same", text) for text in lines[head + hidden :])


def _marked(old: str, new: str) -> tuple[str, str]:
    if max(len(old), len(new)) > _LONGEST_LINE:
        # Show the place where the two part, which may lie far beyond what a line can show.
        shared = sum(takewhile(bool, map(str.__eq__, old, new)))
        start = max(0, shared - 200)
        return "…" * bool(start) + old[start:], "…" * bool(start) + new[start:]
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    if max(len(before), len(after)) > _MOST_WORDS or (matcher := SequenceMatcher(None, before, after)).ratio() < 0.4:
        return old, new
    removed, added = Markup(), Markup()
    for change, a, b, c, d in matcher.get_opcodes():
        removed += _words("".join(before[a:b]), changed=change != "equal")
        added += _words("".join(after[c:d]), changed=change != "equal")
    return removed, added


def _words(text: str, *, changed: bool) -> Markup:
    words = text.rstrip() or text
    return Markup("<mark>{}</mark>{}").format(words, text[len(words) :]) if changed and text else escape(text)


def _line(kind: str, text: str) -> Markup:
    if not isinstance(text, Markup) and len(text) > _LONGEST_LINE:
        text = f"{text[:_LONGEST_LINE]}… ({len(text) - _LONGEST_LINE:,} more characters)"
    tag = {"removed": "del", "added": "ins"}.get(kind, "div")
    return Markup('<{0} class="{1}">{2}</{0}>').format(tag, kind, text)
