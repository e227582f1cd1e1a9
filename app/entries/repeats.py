"""Recognising a filing without a ref as a repeat of its author's latest entry."""

from datetime import datetime

from sqlalchemy import bindparam, select

from app.core.arguments.slugs import OWNER
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.entries.models import Entry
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


def repeated_entry(session: Session, actor: Actor, fingerprint: str, written_at: datetime | None) -> Entry | None:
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
