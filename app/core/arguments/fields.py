"""The types of arguments, each with its limit."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, ValidationInfo

from app.core.arguments.inputs import FreeText, Words
from app.core.arguments.slugs import EVERY_PROJECT, MAX_NAME_CHARS, normal_scope, slugify
from app.core.credentials.finding import mask_start
from app.core.errors import TooLarge
from app.core.times import known_zone, moment, system_clock

MAX_CONTENT_CHARS = 2_000_000
MAX_REMARK_CHARS = 200_000
MAX_PHRASE_CHARS = 2_000
# Of a title that Orbit makes from a text, or shows in a list. One that is given may be as long as any phrase.
MAX_TITLE_CHARS = 300
MAX_INTEGER = 2**31 - 1


def at_most(limit: int, advice: str = "Shorten it.") -> AfterValidator:
    def check(text: str, info: ValidationInfo) -> str:
        if len(text) > limit:
            raise TooLarge(f"{info.field_name} is {len(text):,} characters long, and the limit is {limit:,}. {advice}")
        return text

    return AfterValidator(check)


def _not_blank(text: str) -> str:
    if not text or text.isspace():
        raise ValueError("must not be empty")
    return text


def _time_text(text: str) -> str:
    moment(text, ZoneInfo("UTC"), now=system_clock())
    return text


def one_line(text: str) -> str:
    return " ".join(text.split())


def excerpt(text: str, limit: int) -> str:
    """For showing a text that is stored whole. A longer one gives its start and "…", in `limit` characters together."""
    text = mask_start(text, limit)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


NOT_BLANK = AfterValidator(_not_blank)

Slug = Annotated[str, AfterValidator(lambda text: slugify(text))]
Ref = Annotated[str, AfterValidator(lambda text: slugify(text, keep="."))]
ProjectOrAll = Annotated[
    str, AfterValidator(lambda text: EVERY_PROJECT if text.strip() == EVERY_PROJECT else slugify(text))
]
Scope = Annotated[str, AfterValidator(normal_scope)]
# An id or another short name that is taken as it is.
Name = Annotated[str, Field(max_length=MAX_NAME_CHARS), AfterValidator(str.strip)]
ModelName = Annotated[Name, AfterValidator(str.lower), NOT_BLANK]
Tags = Annotated[
    list[Name],
    Words,
    Field(max_length=50),
    AfterValidator(lambda tags: list(dict.fromkeys(t.lower() for t in tags if t))),
]
Phrase = Annotated[str, FreeText, at_most(MAX_PHRASE_CHARS)]
Title = Annotated[Phrase, AfterValidator(one_line)]
Remark = Annotated[str, FreeText, at_most(MAX_REMARK_CHARS, "Shorten it, and file the whole text as a result.")]
ContentOrBlank = Annotated[str, FreeText, at_most(MAX_CONTENT_CHARS, "Split it, or upload it as a file.")]
Content = Annotated[ContentOrBlank, NOT_BLANK]
# Checked here, and read with `session.moment` once the workspace's zone is at hand.
TimeText = Annotated[str, AfterValidator(_time_text)]
Zone = Annotated[str, AfterValidator(known_zone)]
Version = Annotated[int, Field(ge=0, le=MAX_INTEGER)]
Trust = Literal["exploratory", "conclusion", "authoritative"]
