"""How `orbit_get` reads each kind of thing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from operator import not_
from typing import Any

from pydantic import BaseModel, Field

from app.core.storage.session import Session
from app.entries.schemas import AttachmentView
from app.entries.successors import Successor
from app.runs.acting import Actor


class Linked(BaseModel):
    id: str
    title: str


class Readable(BaseModel):
    """One version of something, with its whole text."""

    id: str
    kind: str
    title: str
    content: str
    version: int
    trust: str | None = None
    ref: str | None = None
    project: str | None = None
    status: str | None = None
    # For a decision: whom it is for, and whether the reader must follow it. See `decisions.service.binds`.
    scope: str | None = None
    binding: bool | None = None
    author: str
    created_at: datetime
    run_key: str | None = Field(None, exclude=True)
    tags: list[str] = []
    reasoning: str | None = None
    latest_version: int | None = None
    pending_review: bool = False
    rejected: bool = Field(False, exclude_if=not_)
    superseded_by: str | None = None
    # What stands in its place now, which is not `superseded_by` if that was replaced in turn.
    successor: Successor | None = None
    expires_at: datetime | None = None
    attachments: list[AttachmentView] = []
    # For an entry: what its text links to, and the entries that link to it.
    links: list[Linked] | None = Field(None, exclude_if=lambda links: links is None)
    backlinks: list[Linked] | None = Field(None, exclude_if=lambda links: links is None)
    download_url: str | None = None
    # Says why there is no text, or less of it than one would expect, or that it no longer stands.
    note: str | None = None
    # For a task: its other fields.
    task: dict[str, Any] | None = Field(None, exclude_if=lambda task: task is None)


@dataclass(frozen=True)
class Source:
    # entry, file, table, decision or message.
    name: str
    # What its ids start with, before the underscore.
    id_prefix: str
    # Takes an id and a version. None if there is no such thing, or the reader may not see it.
    read: Callable[[Session, Actor, str, int | None], Readable | None]
    # For a kind that has refs: its model, with the columns `id`, `ref` and `project`.
    # One that can be attached to an entry also has `archived_at`.
    model: Any = None
