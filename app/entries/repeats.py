"""Recognising a filing without a ref as a repeat of its author's latest entry, and what a repeat changes."""

from datetime import datetime

from sqlalchemy import bindparam, select

from app.citations.citing import checked_sources, cite
from app.core.arguments.slugs import OWNER
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.entries import versions
from app.entries.drafts import Draft, fingerprint_of
from app.entries.expiry import read_expiry
from app.entries.models import Entry
from app.entries.schemas import Filing
from app.runs.acting import Actor

_SAME = select(Entry).where(
    Entry.fingerprint == bindparam("fingerprint"),
    Entry.filed_by == bindparam("name"),
    Entry.project == bindparam("project"),
)
_NEWEST_SAME = Prepared(_SAME.order_by(Entry.created_at.desc(), Entry.id.desc()).limit(1))
_WRITTEN_SINCE = Prepared(
    select(Entry.id)
    .where(Entry.project == bindparam("project"), Entry.updated_at >= bindparam("at"), Entry.id != bindparam("id"))
    .where((Entry.updated_at > bindparam("at")) | (Entry.id > bindparam("id")))
    # An entry whose text the owner has edited still counts for the agent that filed it.
    .where(Entry.author.in_([bindparam("name"), bindparam("owner")]))
    .where((Entry.author == bindparam("name")) | (Entry.filed_by == bindparam("name")))
    .limit(1)
)


def _last_with(session: Session, actor: Actor, fingerprint: str, written_at: datetime | None) -> Entry | None:
    """Of UP, DOWN, UP the last is news and no repeat. A filing that brings its own date repeats one of that date."""
    # An agent's calls already take turns on its row.
    if actor.is_owner:
        session.lock(f"entry:{fingerprint}")
    whose = {"name": actor.name, "project": actor.project}
    if written_at:
        return session.scalar(
            _SAME.filter_by(created_at=written_at, status="active"), whose | {"fingerprint": fingerprint}
        )
    for entry in _NEWEST_SAME.objects(session, Entry, fingerprint=fingerprint, **whose):
        if not _WRITTEN_SINCE.scalar(session, at=entry.created_at, id=entry.id, owner=OWNER, **whose):
            return entry
    return None


def repeated_entry(
    session: Session, actor: Actor, draft: Draft, workspace_wide: bool, written_at: datetime | None
) -> Entry | None:
    entry = _last_with(session, actor, draft.fingerprint, written_at)
    if entry is None and draft.filing.supersedes:
        # An agent that was told of a similar entry files its text again, now with `supersedes`. That makes no copy.
        entry = _last_with(session, actor, fingerprint_of(draft.filing, None), written_at)
        if entry and (entry.status != "active" or entry.id == draft.filing.supersedes):
            return None
    if entry is None:
        return None
    # The fingerprint is that of the first version, which may have been edited since.
    if entry.version > 1 and versions.get_version(session, entry).content != draft.filing.content:
        return None
    if actor.is_owner and entry.workspace_wide != workspace_wide:
        return None
    # What the owner has made of an agent's or an imported entry stands. Their own filing says how they want it now.
    filing = draft.filing
    wanted = ("active", filing.trust or "exploratory", draft.title, filing.tags or [])
    differs = (entry.status, entry.trust, entry.title, entry.tags) != wanted
    return None if actor.is_owner and differs and not written_at else entry


def adds_to(session: Session, filing: Filing, repeated: Entry) -> bool:
    """Whether the same text comes with something new. Saying it again after it has expired is new too."""
    if not (filing.reasoning or filing.supersedes or filing.expires_at or repeated.expires_at):
        return False
    newest = versions.newest_version(session, repeated)
    if filing.reasoning not in (None, "", newest.reasoning):
        return True
    if filing.supersedes not in (None, repeated.id, newest.supersedes):
        return _replaced_by(session, filing.supersedes) != repeated.id
    if filing.expires_at:
        return read_expiry(session, filing.expires_at) != newest.expires_at
    return repeated.status_at(session.now) == "expired"


def _replaced_by(session: Session, entry_id: str | None) -> str | None:
    return session.scalar(select(Entry.superseded_by).filter_by(id=entry_id))


def stays_retired(session: Session, actor: Actor, filing: Filing, entry: Entry) -> bool:
    """An agent does not undo the archiving or replacing of an entry by saying the same again."""
    if actor.is_owner or entry.status == "active" or (filing.supersedes and filing.supersedes == entry.superseded_by):
        return False
    return versions.get_version(session, entry).content == filing.content


def cite_again(session: Session, actor: Actor, entry: Entry, filing: Filing) -> None:
    """A repeat may bring the sources that the first filing lacked, unless the owner has since made the entry theirs."""
    if filing.sources and (actor.is_owner or not entry.protected):
        cite(session, actor, entry.id, entry.version, filing.sources)
    elif filing.sources:
        checked_sources(session, actor, filing.sources)
