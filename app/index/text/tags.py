"""The tags written in a text, and the names by which a filter finds a tag."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate

from app.core.arguments.slugs import MAX_NAME_CHARS

_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)
# As in Obsidian: after a space, outside code, and up to the next punctuation.
_CODE_OR_TAG = re.compile(r"`[^`\n]*`|(?<!\S)#([^\s!-,.:-@\[-^`{-~\u2010-\u2027\u3001-\u3011\uff01-\uff1f،؛؟«»]+)")
_MOST_TAGS = 200


def inline_tags(text: str) -> tuple[str, ...]:
    """`#client/harbour`, but not `#12`."""
    if "#" not in text:
        return ()
    written = (tag.rstrip("/-").lower() for prose in _FENCE.split(text)[::2] for tag in _CODE_OR_TAG.findall(prose))
    tags = (tag for tag in written if tag.strip("0123456789/-") and len(tag) <= MAX_NAME_CHARS)
    return tuple(dict.fromkeys(tags))[:_MOST_TAGS]


def tag_names(tag: str) -> list[str]:
    """One, unless it holds commas."""
    names = (name.strip().lstrip("#").strip("/") for name in unicodedata.normalize("NFC", tag).split(","))
    return [name for name in names if name] or [tag]


def names_and_parents(tag: str) -> Iterator[str]:
    for name in tag_names(tag):
        yield from accumulate(name.split("/"), lambda parent, child: f"{parent}/{child}")
