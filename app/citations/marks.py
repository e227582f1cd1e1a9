"""Which items are outdated, as one reader may learn it."""

from collections.abc import Sequence
from functools import cache

from sqlalchemy import select

from app.citations.models import STANDING, Correction, Mark
from app.citations.schemas import Outdated
from app.citations.subjects import find_subject
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.storage.prepared import Prepared, among
from app.core.storage.session import Session
from app.runs.acting import Actor

STANDING_MARKS = Prepared(
    select(Mark.item_id, Mark.correction_id, Mark.change)
    .where(Mark.state == STANDING, among(Mark.item_id, "ids"))
    .order_by(Mark.change.is_not(None), Mark.correction_id)
)


def outdated(session: Session, reader: Actor, ids: Sequence[str]) -> dict[str, Outdated]:
    """Of an item's marks, the one whose words it repeats, or else the newest."""
    if not (rows := ids and STANDING_MARKS.rows(session, ids=list(ids))):
        return {}

    @cache
    def view(correction_id: str, change: int | None) -> Outdated | None:
        return as_seen_by(session, reader, session.get_one(Correction, correction_id), change)

    return {item_id: seen for item_id, *which in rows if (seen := view(*which))}


def as_seen_by(session: Session, reader: Actor, correction: Correction, change: int | None) -> Outdated | None:
    """None for a key that could not read the corrected item, then or now."""
    if reader.by.limited:
        scope = correction.scope
        if not reader.by.sees(correction.project) or not (scope in (None, *reader.scopes) or correction.project):
            return None
        if correction.changes and not find_subject(session, reader, correction.subject_id):
            return None
    said = correction.changes[change or 0] if correction.changes else {}
    was, now, successor_id = said.get("was"), said.get("now"), correction.successor_id
    if successor_id and reader.by.limited and not find_subject(session, reader, successor_id):
        now = successor_id = None
    return Outdated(
        id=correction.subject_id,
        was=excerpt(was, MAX_TITLE_CHARS) if was else None,
        now=excerpt(now, MAX_TITLE_CHARS) if now else None,
        replaced_by=successor_id,
    )
