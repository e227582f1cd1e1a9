"""Entries as the owner reads them."""

from collections.abc import Sequence
from functools import partial

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.orm import defer

from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.entries.attachments import readable_attachments
from app.entries.models import Entry, EntryVersion, has_status
from app.entries.schemas import EntryDetail, EntryQuery, EntryView, VersionView
from app.entries.versions import get_version
from app.projects.aliases import current_slug


def list_entries(
    session: Session, query: EntryQuery, words: Sequence[str] = (), *conditions: ColumnElement[bool]
) -> Page[EntryView]:
    """`words` must each be in the title or the text. That reads every text, so it is for what search does not hold."""
    statement = select(Entry).filter_by(**query.model_dump(include={"trust", "ref"}, exclude_none=True))
    statement = statement.where(has_status(query.status, session.now))
    if query.project:
        statement = statement.filter_by(project=current_slug(session, "project", query.project))
    if query.author:
        statement = statement.filter_by(author=current_slug(session, "agent", query.author))
    if query.kind == "knowledge":
        statement = statement.filter_by(trust="authoritative")
    elif query.kind:
        statement = statement.where(Entry.kind == query.kind, Entry.trust != "authoritative")
    if words:
        served = (EntryVersion.entry_id == Entry.id) & (EntryVersion.version == Entry.version)
        text = Entry.title + " " + EntryVersion.content
        statement = statement.where(exists().where(served, *(text.icontains(word, autoescape=True) for word in words)))
    if query.since:
        statement = statement.where(Entry.updated_at >= session.moment(query.since))
    if query.until:
        statement = statement.where(Entry.updated_at <= session.moment(query.until, end_of_day=True))
    return paged(
        session, statement.where(*conditions), query, (Entry.updated_at, Entry.id), partial(entry_view, session)
    )


def entry_view(session: Session, entry: Entry) -> EntryView:
    view = EntryView.model_validate(entry)
    view.status = entry.status_at(session.now)
    return view


def entry_detail(session: Session, entry: Entry, number: int | None = None) -> EntryDetail:
    version = get_version(session, entry, number)
    of_version = ("version", "title", "trust", "tags", "author", "content", "reasoning", "run_key", "supersedes")
    fields = dict(entry_view(session, entry)) | {name: getattr(version, name) for name in (*of_version, "expires_at")}
    return EntryDetail.model_construct(**fields, attachments=readable_attachments(session, entry.id))


def entry_history(session: Session, entry: Entry, query: PageQuery) -> Page[VersionView]:
    statement = select(EntryVersion).filter_by(entry_id=entry.id).options(defer(EntryVersion.content))
    return paged(session, statement, query, (EntryVersion.version,), VersionView.model_validate)
