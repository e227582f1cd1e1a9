"""Two corrections that say the same, such as that of a fact and that of a result which repeats it, mark items once."""

from typing import Any

from sqlalchemy import select

from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import find_subject
from app.core.storage.session import Session
from app.corrections.matching.tokens import is_same_value
from app.corrections.subjects import SEEING_ALL

# The mark of a passage that another correction has marked already. It stands if that one is undone.
COVERED = "covered"


def cover(session: Session, correction: Correction, mark: Mark) -> Mark:
    """Sets the state of a mark that is about to stand. Call it under `hold_corrections`."""
    if mark.change is None:
        return mark
    rivals = select(Correction, Mark.change, Mark.state, Mark.version).join(Mark)
    rivals = rivals.where(Mark.state.in_((STANDING, "dismissed")), Mark.item_id == mark.item_id)
    rivals = rivals.where(Mark.quote == mark.quote, Correction.id != correction.id, Correction.state != "undone")
    for other, change, state, version in session.execute(rivals).all():
        # The owner let that version stand, and has not seen a later one.
        is_told = other.changes and (state == STANDING or version == mark.version)
        if is_told and change is not None and _says_no_more(correction.changes[mark.change], other.changes[change]):
            item = find_subject(session, SEEING_ALL, mark.item_id)
            # A key that is limited to some projects must not lose the only mark that it could see.
            if other.project in (None, correction.project, item and item.project):
                mark.state = COVERED
    return mark


def _says_no_more(change: dict[str, Any], told: dict[str, Any]) -> bool:
    return not change["new"] or all(is_same_value(change[part], told[part]) for part in ("old", "new"))
