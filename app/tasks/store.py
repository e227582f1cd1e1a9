"""Finding, locking and writing tasks' rows.

A change to one task can reach many others through blockers and parents, so on Postgres all changes take turns under
one lock. Claims share that lock: they run side by side, and a conditional update picks the winner.
"""

import hashlib
from typing import Any

from sqlalchemy import BigInteger, bindparam, func, literal, select

from app.core.errors import NotFound
from app.core.ids import new_id
from app.core.principal import Principal, find_visible
from app.core.storage.prepared import Prepared, insert_now, inserting
from app.core.storage.session import Session, lock_number
from app.events import TaskEvent, publish
from app.inbox.service import short_title
from app.runs.acting import Actor
from app.tasks.models import Note, Task

_LOCK = "tasks"
_SHARE_LOCK = Prepared(select(func.pg_advisory_xact_lock_shared(literal(lock_number(_LOCK), BigInteger)).label("held")))
_OF_RUN = Prepared(select(Task).where(Task.run_key == bindparam("run"), Task.status == "claimed").order_by(Task.id))


def hold_tasks(session: Session) -> None:
    """Before any change to a task. Lock an agent's row before this, and Inbox items and asks after it."""
    if session.is_postgres and not session.info.get(_LOCK):
        session.lock(_LOCK)
        session.info[_LOCK] = True
        for read_before in [row for row in session if isinstance(row, Task)]:
            session.expire(read_before)


def hold_for_claim(session: Session) -> None:
    if session.is_postgres:
        _SHARE_LOCK.rows(session)


def get_task(session: Session, by: Principal, task_id: str, argument: str = "id") -> Task:
    if (task := find_visible(session, by, Task, task_id)) is None:
        raise NotFound(f"{argument}: there is no task with the id {task_id[:200]!r}. Nothing was done.")
    return task


def held_by(session: Session, run_key: str) -> list[Task]:
    """The tasks that a run holds, in any project."""
    return _OF_RUN.objects(session, Task, run=run_key)


def fingerprint(title: str, details: str | None) -> str:
    return hashlib.blake2b(f"{title}\n{details or ''}".encode(), digest_size=12).hexdigest()


def insert_task(session: Session, **given: Any) -> Task:
    """It is in no queue until it has been settled."""
    counts = dict.fromkeys(("attempts", "claims", "asks", "pending_asks"), 0)
    task = Task(
        id=new_id("tsk"),
        fingerprint=fingerprint(given["title"], given["details"]),
        status="open",
        blocked=False,
        place="",
        message_ids=[],
        created_at=session.now,
        updated_at=session.now,
        **counts | given,
    )
    insert_now(session, task)
    return task


def write_note(session: Session, task: Task, author: str, text: str, kind: str = "note") -> None:
    inserting(Note).rows(session, task_id=task.id, kind=kind, author=author, text=text, created_at=session.now)


def authors_of(session: Session, task: Task) -> set[str]:
    """Everyone who has had a say in what the task asks for: its creator, its editors and the authors of its notes."""
    return {task.created_by, *session.scalars(select(Note.author).filter_by(task_id=task.id))}


def announce(session: Session, actor: Actor, task: Task, event: type[TaskEvent], verb: str, **more: Any) -> None:
    level = "error" if task.status == "failed" and verb == "Failed" else "info"
    where = (task.id, actor.agent_id, task.project, actor.run_key, level)
    text = short_title(f"{verb}: {task.title}")
    publish(session, event(actor.by, text, *where, status=task.status, assignee=task.assignee, **more))
