"""Links as Obsidian writes them: `[[Note#Heading|label]]`, `![[Note]]` and `[label](../Note.md)`."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

import yaml

WIKILINK = re.compile(r"!?\[\[([^\[\]\n]{1,500})\]\]")
# Atomic groups, since Debian 12's Python 3.11.2 matches a group with a possessive repeat wrongly.
_CODE_OR_LINK = re.compile(
    rf"\\[\[`]|``[^`\n][^\n]{{0,500}}?``|`[^`\n]*`|{WIKILINK.pattern}"
    r"|\]\( ?(?:<([^<>\n]{1,500})>|((?>(?:[^\s()\[\]]|\([^\s()]{0,100}\)){1,500})))(?: +\"[^\"\n]{0,300}\")? ?\)"
)
_FENCE = re.compile(r"^[ \t>]*(`{3,}|~{3,})([^`\n]*)$", re.MULTILINE)
# `read_note` ends a note with those of its properties that Orbit has no field for.
_PROPERTIES = re.compile(r"(?:\A|\n)```yaml\n((?>(?:(?!```).*\n)*))```\Z")
_ALIASES = re.compile(r"^alias(?:es)?:.*\n(?:[- ] .*\n)*", re.MULTILINE)
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+.-]*:|[/\\]", re.IGNORECASE)
_NOTE_ENDING = re.compile(r"\.(md|markdown|txt)$")
_MOST = 1000
_LONGEST_PROPERTIES = 25_000
LONGEST_TARGET = 500


class Link(NamedTuple):
    # wiki or markdown.
    kind: str
    # As `path_key` spells it. Empty for a heading of the same note.
    target: str

    @property
    def name(self) -> str:
        return self.target.rpartition("/")[2]


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def path_key(path: str) -> str:
    """A link need not match a name's case, nor give a note's ending."""
    return _NOTE_ENDING.sub("", folded(" ".join(path.split())))


def wikilink(inside: str) -> tuple[Link, str, str]:
    """The link, the heading that it names, and its label. In a table the bar is written `\\|`."""
    address, _, label = inside.replace("\\|", "|").partition("|")
    path, *headings = (part.strip() for part in address.split("#"))
    shown = label.strip() or " › ".join(filter(None, [path, *headings]))
    return Link("wiki", path_key(path)), headings[-1] if headings else "", shown


def relative_link(address: str) -> tuple[Link, str] | None:
    """The link and the heading that it names, unless the address is not relative."""
    if not address or _ELSEWHERE.match(address):
        return None
    path, _, heading = address.partition("#")
    return Link("markdown", path_key(unquote(path).replace("\0", "").replace("\\", "/"))), unquote(heading)


def links_in(text: str) -> list[Link]:
    """Each once, in order. Code holds no links, but a note's properties do."""
    if "[[" not in text and "](" not in text:
        return []
    links: dict[Link, None] = {}
    for prose in (*_outside_fences(text), _properties(text)):
        for found in _CODE_OR_LINK.finditer(prose):
            parsed = wikilink(found[1]) if found[1] else relative_link(found[2] or found[3] or "")
            if parsed and 0 < len(parsed[0].target) <= LONGEST_TARGET:
                links[parsed[0]] = None
            if len(links) == _MOST:
                return list(links)
    return list(links)


def aliases_in(text: str) -> list[str]:
    if not (found := _ALIASES.search(_properties(text))):
        return []
    try:
        [given] = yaml.load(found[0], yaml.BaseLoader).values()
    except (yaml.YAMLError, RecursionError, AttributeError, ValueError):
        return []
    names = given.split(",") if isinstance(given, str) else given
    keys = (path_key(name.replace("\0", "")) for name in names if isinstance(name, str))
    return list(dict.fromkeys(key for key in keys if 0 < len(key) <= LONGEST_TARGET and key.isprintable()))[:_MOST]


def _properties(text: str) -> str:
    found = _PROPERTIES.search(text[-_LONGEST_PROPERTIES:]) if text.endswith("```") else None
    return found[1] if found else ""


def _outside_fences(text: str) -> Iterator[str]:
    start, opened = 0, ""
    for fence in _FENCE.finditer(text):
        if not opened:
            yield text[start : fence.start()]
            opened = fence[1]
        elif fence[1].startswith(opened) and not fence[2].strip():
            start, opened = fence.end(), ""
    if not opened:
        yield text[start:]
