"""The passage that stands for an entry in a list."""

import re
from collections.abc import Collection

from sqlalchemy import and_, func, or_, select

from app.core.credentials.finding import LONGEST_CHARS, mask
from app.core.storage.session import Session
from app.entries.models import EntryVersion

_READ_CHARS = 1_500
_LEAD_CHARS = 240
_NOT_PROSE = re.compile(r"\A---\n.*?\n---\n|^(```|~~~).*?(^\1|\Z)|^#{1,6} [^\n]*", re.DOTALL | re.MULTILINE)
_RULE = re.compile(r"[-=*_|:\s]*$")
_HEADING = re.compile(r"#{1,6} +")
_LINE_MARK = re.compile(r"^(?:[>*+-]\s+|\d+[.)]\s+)+")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"\*\*|`|~~")


def lead_of(content: str, title: str) -> str:
    """The opening prose, without front matter, headings or code."""
    lead = plain_text(_NOT_PROSE.sub("", mask(content)[:_READ_CHARS]), title)
    return lead if len(lead) <= _LEAD_CHARS else f"{lead[:_LEAD_CHARS].rsplit(' ', 1)[0].rstrip(' .,;:')}…"


def plain_text(markdown: str, title: str) -> str:
    """On one line, without Markdown's marks or a first line that repeats the title."""
    lines = [_plain(line.strip()) for line in markdown.splitlines() if not _RULE.match(line)]
    if lines and lines[0].rstrip(":") == title.rstrip(":"):
        del lines[0]
    return " ".join(" ".join(lines).split()).removesuffix(";")


def _plain(line: str) -> str:
    text = _EMPHASIS.sub("", _LINK.sub(r"\1", _LINE_MARK.sub("", line)))
    if heading := _HEADING.match(text):
        return f"{text[heading.end() :]}:"
    if text.startswith("|"):
        return ", ".join(filter(None, map(str.strip, text.split("|")))) + ";"
    # Items of a list run together on one line, so each needs an end.
    return f"{text};" if _LINE_MARK.match(line) and text[-1:].isalnum() else text


def leads_of(session: Session, versions: Collection[tuple[str, int]]) -> dict[tuple[str, int], str]:
    """By entry id and version."""
    if not versions:
        return {}
    key = (EntryVersion.entry_id, EntryVersion.version)
    wanted = or_(*(and_(key[0] == entry_id, key[1] == version) for entry_id, version in versions))
    heads = select(*key, EntryVersion.title, func.substr(EntryVersion.content, 1, _READ_CHARS + LONGEST_CHARS)).where(
        wanted
    )
    return {(entry_id, version): lead_of(head, title) for entry_id, version, title, head in session.execute(heads)}
