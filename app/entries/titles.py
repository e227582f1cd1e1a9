"""An entry's title: the one that was given, or else one made from the first line of its text."""

import re

from app.core.arguments.fields import MAX_TITLE_CHARS, one_line
from app.core.credentials.finding import mask
from app.entries.models import EntryVersion

_FIRST_LINE = re.compile(r"\S.{0,1000}")


def first_line(content: str) -> str:
    line = one_line(found[0]) if (found := _FIRST_LINE.search(content)) else ""
    return re.sub(r"^#+ ", "", mask(line))[:MAX_TITLE_CHARS]


def given_title(version: EntryVersion) -> str | None:
    """None if its title was made from its text."""
    given = version.title != first_line(version.content) if version.title_given is None else version.title_given
    return version.title if given else None
