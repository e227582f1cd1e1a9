"""What other features give the index, and what they get back."""

import math
from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from app.core.arguments.slugs import EVERYONE
from app.core.principal import Principal
from app.index.arrays import Array

PART_MARK = "#"


@dataclass(frozen=True)
class Document:
    """The current version of something that can be found.

    `ID#anything` is a further part of the document `ID`, which can be replaced alone. It is searched by keyword only,
    and a match in it is a hit on `ID`.
    """

    id: str
    # report, note, knowledge, decision, file or table.
    kind: str
    title: str
    ref: str | None
    trust: str
    # None for what belongs to the whole workspace.
    project: str | None
    # An agent's id, or `owner`.
    author: str
    created_at: datetime
    version: int = 1
    tags: tuple[str, ...] = ()
    expires_at: datetime | None = None
    # A scope such as `agent:scout`, for a decision that only some agents are meant to read.
    audience: str | None = None
    # The path that a note was imported from.
    note_path: str | None = None

    @property
    def scope(self) -> str | None:
        """Whom a decision is for."""
        if self.kind != "decision":
            return None
        return self.audience or (f"project:{self.project}" if self.project else EVERYONE)


@dataclass(frozen=True)
class Filters:
    # Whose search it is. What they may not read never passes, whatever the other filters say.
    seen_by: Principal | None = None
    # None for every project. Workspace-wide documents pass in any case.
    projects: tuple[str, ...] | None = None
    without_projects: tuple[str, ...] = ()
    # The scopes that the reader is in, or None for all. A document with no audience passes in any case.
    audiences: tuple[str, ...] | None = None
    # Whether a document that has an audience passes from any project. An agent's decision for itself binds it
    # everywhere, wherever it was filed.
    addressed_from_anywhere: bool = False
    # Leaves out the decisions whose scope is any other project.
    decisions_for_project: str | None = None
    kinds: tuple[str, ...] | None = None
    min_trust: str | None = None
    author: str | None = None
    # A document must have all of these, or tags below them: `client/harbour` is below `client`.
    tags: tuple[str, ...] = ()
    # Only these documents, or None for all.
    ids: frozenset[str] | None = None
    since: datetime | None = None
    until: datetime | None = None
    # Of some ids, gives those that should rank lower. They still pass.
    lowered: Callable[[list[str]], Container[str]] | None = None


@dataclass(frozen=True)
class Timing:
    """The time that a query asks about. Unlike a filter it only favours, since words can be misread."""

    since: datetime | None = None
    until: datetime | None = None
    order: Literal["newest", "oldest"] | None = None
    # What a text about the period would call it, such as `september`.
    name: str | None = None
    # Whether the name was left in the query, as a date is: the index knows its other spellings.
    name_is_searched: bool = False
    # False if the query asks for anything at all from that time.
    has_topic: bool = True
    # The words of the query that this was read from.
    words: str = ""

    @property
    def is_period(self) -> bool:
        return bool(self.since or self.until)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.since.timestamp() if self.since else -math.inf, self.until.timestamp() if self.until else math.inf

    def covers(self, timestamps: Array) -> Array:
        first, last = self.bounds
        inside: Array = (first <= timestamps) & (timestamps <= last)
        return inside


@dataclass(frozen=True)
class Match:
    document: Document
    # The passage that matched, as plain text.
    snippet: str
    # `relevance` is from 0 to 1 and ignores trust; `score` is what the hits are ordered by.
    score: float
    relevance: float


ModelState = Literal["off", "loading", "ready", "unavailable"]


class IndexStatus(BaseModel):
    # None when search is by keyword only, by choice.
    model: str | None
    state: ModelState
    # Why the model is unavailable.
    problem: str | None = None
    # Documents that have vectors from this model, out of all documents.
    embedded: int
    total: int
    # After a change of model: whether the one before still searches what this one has not embedded.
    former_in_use: bool = False
    reranker: str | None = None
    reranker_state: ModelState = "off"
    reranker_problem: str | None = None
