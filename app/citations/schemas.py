import re
from operator import not_
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from app.core.arguments.fields import MAX_PHRASE_CHARS
from app.core.arguments.inputs import is_blank
from app.core.arguments.warnings import warn

MOST_SOURCES = 100
ID = r"(?:ent|dec|tbl|fil)_[0-9a-z]+"

# A URL may hold commas and spaces itself, so a list in one text is split only where another source begins.
_BETWEEN = re.compile(rf"(?:[,;]\s*|\s+)(?={ID}(?:[,;\s]|$))|[,;]?\s+(?=[a-z]+://)")


def _without_gaps(sent: Any) -> Any:
    """Only a list that was sent empty removes the sources. One of empty values counts as left out, as `""` does."""
    if not isinstance(sent, list) or len(kept := [e for e in sent if not (e is None or is_blank(e))]) == len(sent):
        return sent
    warn("sources: an empty one was left out, perhaps from a variable that is not set.")
    return kept or None


def _listed(sent: list[str]) -> list[str]:
    typed = (part.strip() for each in sent for part in _BETWEEN.split(each))
    sources = list(dict.fromkeys(filter(None, typed)))
    if len(sources) > MOST_SOURCES:
        raise ValueError(f"there may be at most {MOST_SOURCES}")
    return sources


def _short(sent: list[str]) -> list[str]:
    if any(len(each) > MAX_PHRASE_CHARS for each in sent):
        raise ValueError(f"each may be at most {MAX_PHRASE_CHARS:,} characters long")
    return sent


_Named = Annotated[list[str], Field(max_length=MOST_SOURCES), AfterValidator(_short), AfterValidator(_listed)]
Sources = Annotated[_Named | None, BeforeValidator(_without_gaps)]
SOURCES = "What it rests on: URLs, and ids of entries, decisions, tables or files."


class Outdated(BaseModel):
    id: str = Field(description="The entry or decision that the owner corrected.")
    was: str | None = Field(description="None once that has been purged.")
    now: str | None = Field(description="None if nothing takes its place.")
    replaced_by: str | None = Field(None, exclude_if=not_, description="The item that says it now, if it is another.")


class Linked(BaseModel):
    id: str
    kind: str
    title: str
    version: int


class Cited(BaseModel):
    """A URL, or an item with the version that was cited."""

    kind: str
    id: str | None = None
    url: str | None = None
    title: str | None = None
    version: int | None = None
    latest_version: int | None = None


class Footing(BaseModel):
    sources: list[Cited] = []
    used_by: list[Linked] = Field([], description="The newest items that cite this one.")
    outdated: Outdated | None = None
