"""Erasing a purged item's words from corrections, and from the Inbox items and tasks that quote them."""

from sqlalchemy import delete, select

from app.citations.models import Correction, Mark
from app.core.principal import Owner
from app.core.storage.session import Session
from app.core.tools.repeats import erase_answers
from app.corrections.reporting import KIND, hold_corrections, report
from app.events import Purged
from app.inbox.models import InboxItem
from app.tasks.models import Task
from app.tasks.purging import purge_task


def erase_from_corrections(session: Session, purged: Purged) -> None:
    """The marks that it caused stay, since what rested on it is no sounder for its being gone."""
    item_id = str(purged.subject_id)
    if not isinstance(purged.by, Owner) or not item_id.startswith(("ent_", "dec_", "fil_", "tbl_")):
        return
    marking_it = Correction.id.in_(select(Mark.correction_id).filter_by(item_id=item_id))
    quoting = (Correction.subject_id == item_id) | (Correction.successor_id == item_id) | marking_it
    hold_corrections(session)
    for correction in session.scalars(select(Correction).where(quoting)).all():
        if correction.subject_id == item_id:
            correction.changes, correction.item_id = [], None
        elif correction.successor_id == item_id:
            correction.changes = [each | {"now": None, "new": ""} for each in correction.changes]
            correction.successor_id = None
            erase_answers(session, correction.subject_id)
        _purge_tasks(session, purged.by, correction, item_id)
        session.execute(delete(Mark).filter_by(correction_id=correction.id, item_id=item_id))
        _erase_from_items(session, correction, item_id)
        report(session, purged.by, correction, has_news=True)


def _purge_tasks(session: Session, owner: Owner, correction: Correction, item_id: str) -> None:
    """Items that such a task was for and that are still outdated come back to the Inbox."""
    is_marked = session.get(Mark, (correction.id, item_id)) is not None
    for task in session.scalars(select(Task).where(Task.id.in_(correction.task_ids))).all():
        if not is_marked or item_id in (task.details or ""):
            for mark in session.scalars(select(Mark).filter_by(correction_id=correction.id, task_id=task.id)):
                mark.task_id = None
            purge_task(session, owner, task.id)


def _erase_from_items(session: Session, correction: Correction, item_id: str) -> None:
    for item in session.scalars(select(InboxItem).filter_by(subject_id=correction.subject_id, kind=KIND)):
        if item.detail and item.detail["correction"] == correction.id:
            listed = [each for each in item.detail["items"] if each["id"] != item_id]
            has_now = any(each["now"] for each in correction.changes)
            item.detail = item.detail | {"items": listed, "now": item.detail["now"] if has_now else None}
