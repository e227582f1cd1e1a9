"""Erasing a task, and forgetting an erased result."""

from sqlalchemy import delete, update

from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import Purged, publish_purge
from app.index import service as index
from app.messages.models import Message
from app.tasks.graph import children_of, dependants_of, parent_of
from app.tasks.lifecycle import end_claim
from app.tasks.models import Task
from app.tasks.settling import settle
from app.tasks.store import get_task, hold_tasks


def purge_task(session: Session, owner: Owner, task_id: str) -> None:
    """Its children stay, with no parent, and what it blocked no longer waits for it."""
    hold_tasks(session)
    task = get_task(session, owner, task_id)
    parent, children, dependants = parent_of(session, task), children_of(session, task), dependants_of(session, task)
    if task.status == "claimed":
        end_claim(session, task, "taken_away")
    for child in children:
        child.parent_id = None
    for message_id in task.message_ids:
        session.execute(delete(Message).filter_by(id=message_id))
        publish_purge(session, owner, "message", message_id)
    session.execute(delete(Task).filter_by(id=task_id))
    index.remove(session, task_id)
    publish_purge(session, owner, "task", task_id)
    settle(session, parent, *children, *dependants)


def forget_result(session: Session, purged: Purged) -> None:
    if str(purged.subject_id).startswith("ent_"):
        hold_tasks(session)
        session.execute(update(Task).filter_by(entry_id=purged.subject_id).values(entry_id=None))
