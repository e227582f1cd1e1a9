"""The files, tables and decisions that are no longer current, for the Vault. The index has none of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Select, case, false, literal, select

from app.core.arguments.slugs import OWNER
from app.core.storage.paging import Page
from app.core.storage.session import Session
from app.decisions.models import Decision
from app.decisions.service import has_status
from app.entries.schemas import EntryQuery
from app.files.models import File
from app.projects.aliases import current_slug
from app.tables.models import Table

_FIELDS = ("id", "title", "author", "project", "trust", "version", "created_at")


@dataclass(frozen=True)
class Retired:
    """What the Vault's list shows of a search hit."""

    id: str
    title: str
    author: str
    project: str | None
    trust: str
    version: int
    created_at: datetime
    kind: str
    snippet: str = ""


def list_retired(session: Session, kind: str, query: EntryQuery, words: list[str], start: int) -> Page[Retired]:
    if kind == "task":
        # A finished task stays in the index, so none is retired.
        return Page(items=[])
    things = _of_kind(session, kind, query.status).subquery()
    statement = select(things).where(*(things.c.title.icontains(word, autoescape=True) for word in words))
    if query.project:
        statement = statement.where(things.c.project == current_slug(session, "project", query.project))
    if query.author:
        statement = statement.where(things.c.author == current_slug(session, "agent", query.author))
    if query.trust:
        statement = statement.where(things.c.trust == query.trust)
    if query.since:
        statement = statement.where(things.c.created_at >= session.moment(query.since))
    if query.until:
        statement = statement.where(things.c.created_at <= session.moment(query.until, end_of_day=True))
    newest = statement.order_by(things.c.created_at.desc(), things.c.id).offset(start).limit(query.limit + 1)
    found = [Retired(**row, kind=kind) for row in session.execute(newest).mappings()]
    return Page(items=found[: query.limit], next_cursor=str(start + query.limit) if found[query.limit :] else None)


def _of_kind(session: Session, kind: str, status: str) -> Select[Any]:
    if kind == "decision":
        ended = Decision.status.in_(("done", "closed")) | has_status(session, "expired")
        author = case((Decision.source == OWNER, OWNER), else_=Decision.author)
        trust = case((Decision.source == OWNER, "authoritative"), else_="conclusion")
        decisions = _select(Decision, Decision.text, author, trust)
        if status == "expired":
            return decisions.where(has_status(session, "expired"))
        return decisions.where(ended if status == "archived" else Decision.status == status)
    model, title, writer = (File, File.name, File.author) if kind == "file" else (Table, Table.title, Table.updated_by)
    everything = _select(model, title, writer, literal("exploratory"))
    return everything.where(model.archived_at.is_not(None) if status == "archived" else false())


def _select(model: Any, title: Any, author: Any, trust: Any) -> Select[Any]:
    columns = (model.id, title, author, model.project, trust, model.version, model.updated_at)
    return select(*(column.label(name) for column, name in zip(columns, _FIELDS, strict=True)))
