"""Adding a task, unless it is there already or its agent has run away with itself."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import func, select

from app.agents.service import find_agent
from app.core.arguments.slugs import split_scope
from app.core.arguments.warnings import warn
from app.core.errors import Conflict
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.events import TaskAdded
from app.inbox.service import NewItem, open_item, open_items
from app.projects.service import ensure_project
from app.runs.acting import Actor
from app.tasks.assignees import resolve_assignee, warn_if_elsewhere
from app.tasks.graph import set_blockers
from app.tasks.indexing import index_task
from app.tasks.models import Task
from app.tasks.schemas import TaskFields
from app.tasks.settling import settle
from app.tasks.store import announce, fingerprint, get_task, held_by, hold_tasks, insert_task, write_note

MOST_STEPS = 10
MOST_UNFINISHED = 500


class OverLimit(Conflict):
    code = "task_limit"

    def __init__(self, actor: Actor, reason: str, why: str) -> None:
        super().__init__(f"The task was not added: {why}. The owner has been told.")
        title = f"{actor.name} could not add a task: {why}"
        self.item = NewItem("stalled_task", actor.name, title, 1, actor.name, None, True, {"reason": reason})


def add_task(session: Session, actor: Actor, wanted: TaskFields, repeat: str | None = None) -> tuple[Task, bool]:
    """The task, and whether it was there already."""
    hold_tasks(session)
    parent = get_task(session, actor.by, wanted.parent, "parent") if wanted.parent else None
    assignee, may_wake = resolve_assignee(session, actor, wanted.assignee) if wanted.assignee else ("", True)
    project = ensure_project(session, actor.by, wanted.project or _default_project(session, actor, assignee, parent))
    details = wanted.details if wanted.details and wanted.details.strip() else None
    identity = {"created_by": actor.name, "parent_id": wanted.parent, "assignee": assignee or f"project:{project}"}
    same = {"ref": wanted.ref} if wanted.ref else identity | {"fingerprint": fingerprint(wanted.title, details)}
    # Not filtered or sorted by more in SQL, or a planner without statistics may choose to scan.
    if earlier := session.scalars(select(Task).filter_by(project=project, finished_at=None, **same)).all():
        return min(earlier, key=lambda task: task.id), True
    task = insert_task(
        session,
        **identity,
        ref=wanted.ref,
        title=wanted.title,
        details=details,
        project=project,
        priority=wanted.priority or "normal",
        due=session.moment(wanted.due, end_of_day=True, ahead=True),
        not_before=session.moment(wanted.not_before, ahead=True),
        review=bool(wanted.review),
        repeat=repeat,
        depth=0 if actor.is_owner else _depth_within_limits(session, actor),
        hops=0 if may_wake else None,
    )
    if wanted.blocked_by:
        set_blockers(session, actor.by, task, wanted.blocked_by)
    if parent:
        # A child's outcome is given to whoever claims the parent.
        write_note(session, parent, actor.name, "children", "edit")
    warn_if_elsewhere(task)
    warn_if_never_in_time(task)
    index_task(session, task, new=True)
    announce(session, actor, task, TaskAdded, "Added")
    settle(session, task, parent)
    return task, False


def warn_if_never_in_time(task: Task) -> None:
    if task.due and task.not_before and task.due < task.not_before:
        warn("not_before is later than due, so the task will be overdue before anyone may take it.")


def _default_project(session: Session, actor: Actor, assignee: str, parent: Task | None) -> str:
    """A task is offered to runs in its project, so it goes where its assignee works when nothing says otherwise."""
    kind, name = split_scope(assignee)
    if kind == "project":
        return name
    if parent:
        return parent.project
    agent = find_agent(session, name) if kind == "agent" and actor.is_owner else None
    return (agent and agent.project) or actor.project


def _depth_within_limits(session: Session, actor: Actor) -> int:
    depth = max((task.depth + 1 for task in held_by(session, actor.run_key or "")), default=0)
    if depth > MOST_STEPS:
        raise OverLimit(actor, "too_deep", f"tasks have led to further tasks {MOST_STEPS} times in a row")
    unfinished = select(func.count()).where(Task.created_by == actor.name, Task.finished_at.is_(None))
    if (session.scalar(unfinished) or 0) >= MOST_UNFINISHED:
        raise OverLimit(actor, "too_many", f"{MOST_UNFINISHED} tasks that this agent added are unfinished")
    return depth


@contextmanager
def reporting_limits(runtime: Runtime) -> Iterator[None]:
    """Put this around the call's transaction: the refusal rolls that back, so the owner is told in one of its own."""
    try:
        yield
    except OverLimit as refusal:
        with runtime.database.write() as session:
            hold_tasks(session)
            new = refusal.item
            if told := [each for each in open_items(session, new.subject_id, new.kind) if each.detail == new.detail]:
                told[0].count += 1
            else:
                open_item(session, ORBIT, new)
        raise
