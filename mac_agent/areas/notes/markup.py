"""Writes and edits a note's HTML. Notes takes only a whole body, and does not take back all that it hands out."""

import re
from html import escape, unescape

from mac_agent.areas.notes.app import Note
from mac_protocol.errors import Ambiguous, NotFound, Refused
from orbit_formats.html_text import BLOCKS, HEADINGS, text_of

_TAG = re.compile(r"(<[^<>]*>)")
_TAG_NAME = re.compile(r"</?(\w*)")
_TAB = '<span class="Apple-tab-span" style="white-space:pre">\t</span>'
_LOST = {
    "img": "an image",
    "a": "a link",
    "table": "a table",
    **dict.fromkeys(("object", "embed"), "an attachment"),
    **dict.fromkeys(HEADINGS, "a heading"),
    # Notes hands out a checklist as plain bullets, so any bulleted list may have ticks.
    **dict.fromkeys(("ul", "input"), "a list that may be a checklist"),
}


def _name(tag: str) -> str:
    found = _TAG_NAME.match(tag)
    return found[1].lower() if found else ""


def _inline(text: str) -> str:
    spaced = re.sub(r"^ |(?<= ) ", "&nbsp;", escape(text, quote=False))
    return "<br>".join(spaced.replace("\t", _TAB).splitlines())


def paragraphs(text: str) -> str:
    return "".join(f"<div>{_inline(each) or '<br>'}</div>" for each in text.splitlines())


def titled(title: str, text: str) -> str:
    # Bold, not a heading: a heading would make the note one that cannot be edited.
    return f"<div><b>{_inline(title)}</b></div>{paragraphs(text)}"


def check_rewritable(note: Note) -> None:
    if note.locked:
        raise Refused("This note is locked. Notes reports it as empty, so an edit would blank it. Use open_note.")
    tags = (tag for tag in _TAG.findall(note.html) if not tag.startswith("</") and "Apple-dash-list" not in tag)
    lost = [_LOST[_name(tag)] for tag in tags if _name(tag) in _LOST] + ["an attachment"] * bool(note.attachments)
    if lost:
        raise Refused(
            f"This note has {', '.join(dict.fromkeys(lost))}, which Notes destroys when a script edits the note. "
            "There is no override: use open_note so that the owner can edit it, or create a new note."
        )


def first_line(html: str) -> str:
    return text_of(html).partition("\n")[0]


def appended(html: str, text: str) -> str:
    end = html.lower().rfind("</body>")
    return html + paragraphs(text) if end < 0 else html[:end] + paragraphs(text) + html[end:]


def retitled(html: str, title: str) -> str:
    """Notes derives the name from the first line at every write, so only changing that line lasts."""
    pieces, started = _TAG.split(html), False  # text at the even places, tags at the odd ones
    for index, piece in enumerate(pieces):
        if index % 2:
            if started and _name(piece) in BLOCKS | {"br"}:
                break
        elif started or unescape(piece).strip():
            pieces[index], started = "" if started else _inline(title), True
    return "".join(pieces) if started else titled(title, "")


def replaced(html: str, find: str, replacement: str, *, everywhere: bool) -> tuple[str, int]:
    """The HTML with the text replaced, never inside a tag, and the number of places."""
    pieces = _TAG.split(html)
    texts = {index: unescape(pieces[index]).replace("\xa0", " ") for index in range(0, len(pieces), 2)}
    # The line ends between tags are the HTML's layout and not the note's text.
    texts = {index: text for index, text in texts.items() if text.strip() or "\n" not in text}
    count = sum(text.count(find) for text in texts.values())
    if text_of(html).count(find) > count:
        raise Refused("The text to find runs across lines or formatting. Replace a shorter piece of it.")
    if not count:
        raise NotFound("The note does not contain the text to find. Letter case counts.")
    if count > 1 and not everywhere:
        raise Ambiguous(f"The text to find occurs {count} times. Give more of it, or set all_occurrences.")
    for index, text in texts.items():
        if find in text:
            pieces[index] = _inline(text.replace(find, replacement))
    return "".join(pieces), count
