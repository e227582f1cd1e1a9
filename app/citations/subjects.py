"""Entries, decisions, files and tables, as far as they are alike."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from app.core.storage.session import Session
from app.runs.acting import Actor


@dataclass(frozen=True)
class Subject:
    id: str
    # entry, decision, file or table.
    kind: str
    title: str
    ref: str | None
    version: int
    author: str
    # Where it is kept, which for workspace-wide knowledge is not all who read it.
    project: str | None
    updated_at: datetime
    # False once it is archived, replaced or ended.
    stands: bool


@dataclass(frozen=True)
class Citable:
    # What its ids start with, before the underscore.
    name: str
    # None if there is no such thing, or the reader may not see it.
    find: Callable[[Session, Actor, str], Subject | None]


def find_subject(session: Session, reader: Actor, subject_id: str) -> Subject | None:
    kind = session.wiring.of(Citable).get(subject_id.partition("_")[0])
    return kind.find(session, reader, subject_id) if kind else None
