from datetime import datetime
from operator import not_
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from app.citations.schemas import Outdated
from app.core.arguments.fields import (
    MAX_CONTENT_CHARS,
    MAX_INTEGER,
    NOT_BLANK,
    Name,
    Phrase,
    ProjectOrAll,
    Ref,
    Remark,
    Slug,
    Tags,
    TimeText,
    Trust,
    Version,
)
from app.core.arguments.inputs import Input, Words
from app.core.tools.registry import RunInput

Kind = Literal["report", "note", "knowledge", "decision", "file", "table", "task"]


class Search(Input):
    query: Annotated[Remark, NOT_BLANK] = Field(description="Words or a question. * lists the newest.")
    project: ProjectOrAll | None = Field(None, description="* for all.")
    kind: Kind | None = None
    min_trust: Trust | None = None
    author: Slug | None = None
    tags: Tags | None = None
    folder: Phrase | None = Field(None, description="Of the owner's notes: Clients/Harbour.")
    since: TimeText | None = Field(None, description="2031-01-31, 7d, 36h, monday, last week.")
    until: TimeText | None = None
    limit: Annotated[int, Field(ge=1, le=50)] = 10
    sort: Literal["relevance", "newest"] = "relevance"
    max_chars: Annotated[int, Field(ge=1, le=MAX_CONTENT_CHARS)] | None = None


class SearchInput(RunInput, Search):
    pass


class Hit(BaseModel):
    id: str
    kind: str
    ref: str | None
    title: str
    snippet: str
    trust: str
    project: str | None
    scope: str | None = Field(None, description="Whom a decision is for.")
    binding: bool | None = Field(None, description="Whether you are in that scope, if that is known.")
    author: str
    created_at: datetime
    version: int
    score: float
    relevance: float
    disputed: bool = Field(False, description="It is one side of a conflict that the owner has not settled.")
    outdated: Outdated | None = Field(None, description="It rests on something that the owner has corrected.")
    rejected: bool = Field(False, exclude_if=not_, description="It is a proposal that the owner has rejected.")


class Period(BaseModel):
    """What the query was understood to say about time."""

    words: str
    since: datetime | None
    until: datetime | None
    order: Literal["newest", "oldest"] | None


class Found(BaseModel):
    project: str
    hits: list[Hit]
    period: Period | None = None
    elsewhere: list[str] = Field([], description="Other projects that have better hits.")


class GetInput(RunInput):
    id: Name | None = None
    ref: Ref | None = None
    project: Slug | None = None
    kind: Literal[Kind, "entry"] | None = None
    ids: Annotated[list[Name], Words, Field(max_length=20)] | None = None
    changed_since: Version | None = Field(None, description="A version: content is then a diff.")
    version: Version | None = None
    offset: Annotated[int, Field(ge=0, le=MAX_INTEGER)] = 0
    max_chars: Annotated[int, Field(ge=1, le=MAX_CONTENT_CHARS)] = 20_000
