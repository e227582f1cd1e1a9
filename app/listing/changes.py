"""What was filed or decided, oldest first. The cursor is a position in the feed, so no late commit is skipped."""

import re
from collections.abc import Iterator
from itertools import islice

from sqlalchemy import ColumnElement, func, literal_column, or_, select
from sqlalchemy.orm import InstrumentedAttribute

from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.arguments.slugs import OWNER
from app.core.errors import Invalid
from app.core.feed.reading import PRUNED_THROUGH, newest_position, position_column
from app.core.principal import find_visible
from app.core.storage.models import IS_CHANGE, FeedItem
from app.core.storage.planning import has_a_row
from app.core.storage.session import Session
from app.core.storage.state import get_state
from app.decisions.changes import find_decision
from app.decisions.models import Decision
from app.entries.models import Entry
from app.files.models import File
from app.listing.schemas import Change, Listed, ListInput
from app.runs.acting import Actor
from app.tables.models import Table

_IS_CHANGE: ColumnElement[bool] = literal_column(IS_CHANGE)
# An item is listed under the project that it is in now. It may have been moved since its change.
_PROJECTS = (
    (Entry.id, Entry.shown_project),
    (Decision.id, Decision.project),
    (File.id, File.project),
    (Table.id, Table.project),
)


def list_changes(session: Session, actor: Actor, args: ListInput) -> Listed:
    pruned, newest = get_state(session, PRUNED_THROUGH) or 0, newest_position(session)
    after = _position(args.cursor) if args.cursor else pruned
    if reset := not pruned <= after <= newest:
        after = pruned
    found = list(islice(_changes(session, actor, args, after), args.limit))
    last_shown = found[-1][0] if found else after
    # The cursor must not pass a change that a full page, or `until`, has left out.
    reached = last_shown if len(found) == args.limit or args.until else newest
    return Listed(items=[change for _, change in found], next_cursor=f"feed-{reached}", reset=reset)


def _position(cursor: str) -> int:
    if not (parsed := re.fullmatch(r"feed-([0-9]{1,18})", cursor.strip())):
        raise Invalid("cursor is not one that this list gave out. Send its next_cursor unchanged, or none.")
    return int(parsed[1])


def _changes(session: Session, actor: Actor, args: ListInput, after: int) -> Iterator[tuple[int, Change]]:
    position = position_column(session)
    wanted = select(position, FeedItem).where(*_conditions(session, actor, args)).order_by(position).limit(args.limit)
    if (since := session.moment(args.since)) and not args.cursor:
        # The subtraction keeps the database from looking for the lowest position from the start of the feed on.
        before = select(func.min(position - 1)).where(_IS_CHANGE, FeedItem.created_at >= since)
        if (start := session.scalar(before)) is None:
            return
        after = max(after, start)
    while True:
        rows = session.execute(wanted.where(position > after)).all()
        yield from ((place, change) for place, row in rows if (change := _change(session, actor, row)))
        if len(rows) < args.limit:
            return
        after = rows[-1][0]


def _conditions(session: Session, actor: Actor, args: ListInput) -> Iterator[ColumnElement[bool]]:
    yield _IS_CHANGE
    if args.project:
        # What holds for the whole workspace holds in this project too.
        yield or_(*(_is_about(key, at.is_(None) | (at == args.project)) for key, at in _PROJECTS))
    elif actor.by.limited:
        yield or_(*(_is_about(key, actor.by.visible(at)) for key, at in _PROJECTS))
    if args.agent:
        label, agent_id = (OWNER, None) if args.agent == OWNER else (f"agent:{args.agent}", args.agent)
        yield (FeedItem.principal == label) | (FeedItem.principal.is_(None) & (FeedItem.agent_id == agent_id))
        if actor.by.limited:
            yield actor.by.visible(FeedItem.project)
    if since := session.moment(args.since):
        yield FeedItem.created_at >= since
    if until := session.moment(args.until, end_of_day=True):
        yield FeedItem.created_at <= until


def _is_about(key: InstrumentedAttribute[str], condition: ColumnElement[bool]) -> ColumnElement[bool]:
    return has_a_row(select(key).where(key == FeedItem.subject_id, condition))


def _change(session: Session, actor: Actor, row: FeedItem) -> Change | None:
    """None unless `orbit_get` would show the item to this reader."""
    kind, subject_id, data, by = row.kind.partition(".")[0], row.subject_id or "", row.data or {}, actor.by
    if kind == "entry" and (entry := find_visible(session, by, Entry, subject_id)):
        # Of workspace-wide knowledge, a key from other projects reads only the version that is served.
        if not by.sees(entry.project) and data.get("version") != entry.version:
            return None
        title, ref, project, status = entry.title, entry.ref, entry.shown_project, entry.status
    elif kind == "decision" and (decision := find_decision(session, actor, subject_id)):
        title, ref, project, status = decision.text, None, decision.project, decision.status_at(session.now)
    elif kind == "file" and (file := find_visible(session, by, File, subject_id)):
        title, ref, project, status = file.name, file.ref, file.project, "archived" if file.archived_at else "active"
    elif kind == "table" and (table := find_visible(session, by, Table, subject_id)):
        title, ref, project = table.title, table.ref, table.project
        status = "archived" if table.archived_at else "active"
    else:
        return None
    author = row.principal.removeprefix("agent:") if row.principal else row.agent_id or OWNER
    return Change(
        id=subject_id,
        kind=kind,
        event=row.kind,
        title=excerpt(title, MAX_TITLE_CHARS),
        ref=ref,
        project=project,
        status=status,
        version=data.get("version"),
        pending_review=data.get("pending_review", False),
        author=author if author == OWNER or by.sees(row.project) else None,
        created_at=row.created_at,
    )
