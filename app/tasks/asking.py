"""What asks, which are built on tasks, tell a task and add to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from app.core.principal import Principal
from app.core.storage.session import Session
from app.events import TaskChanged
from app.runs.acting import Actor
from app.tasks.models import Task
from app.tasks.settling import settle
from app.tasks.store import announce, hold_tasks


@dataclass(frozen=True)
class TaskPart:
    """Fills the list of this name in a task's detail. `read` takes the task's id."""

    name: str
    read: Callable[[Session, Principal, str], list[dict[str, Any]]]


def ask_opened(session: Session, task_id: str) -> None:
    """From now on, the end of a claim leaves the task `waiting` and counts as no attempt."""
    hold_tasks(session)
    task = session.get_one(Task, task_id)
    task.asks, task.pending_asks = task.asks + 1, task.pending_asks + 1
    session.flush()


def ask_ended(session: Session, by: Principal, task_id: str) -> None:
    """Call it once for each `ask_opened`. The task may have been purged since."""
    hold_tasks(session)
    if (task := session.get(Task, task_id)) is None:
        return
    task.pending_asks -= 1
    if task.status == "waiting" and not task.pending_asks:
        task.status, task.updated_at = "open", session.now
        announce(session, Actor("", task.project, by), task, TaskChanged, "Open again", fields=["status"])
    settle(session, task)
