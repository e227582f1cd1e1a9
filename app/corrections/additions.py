"""Telling an append, which leaves an outdated text as it was, from a version that brings it up to date."""

from sqlalchemy import exists, select

from app.citations.models import Citation, Correction
from app.citations.subjects import Subject
from app.core.storage.session import Session
from app.entries.models import EntryVersion
from app.files.models import FileVersion


def only_adds_to(session: Session, item: Subject, earlier: int, correction: Correction) -> bool:
    """Whether the item is its earlier version with more at the end, and still cites what was corrected."""
    cites_it = exists().where(
        Citation.item_id == item.id,
        Citation.version == item.version,
        Citation.source_id == correction.subject_id,
        Citation.source_version <= correction.cited_until,
    )
    if not session.scalar(select(cites_it)):
        return False
    if item.kind == "entry":
        old, new = (session.get_one(EntryVersion, (item.id, each)).content for each in (earlier, item.version))
    elif item.kind == "file":
        old, new = (session.get_one(FileVersion, (item.id, each)).text for each in (earlier, item.version))
    else:
        return False
    return 0 < len(old) < len(new) and new.startswith(old)
