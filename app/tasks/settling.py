"""Working out what follows from a change: whether a task is ready, and what the owner's Inbox shows of it."""

from collections import deque

from sqlalchemy import bindparam, select, update

from app.core.arguments.slugs import OWNER
from app.core.principal import ORBIT
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.events import InboxOpened, TaskReady, publish, tell_listeners
from app.inbox.models import InboxItem
from app.inbox.service import NewItem, open_item, open_items, replace_items, short_title
from app.tasks.graph import children_of, dependants_of, parent_of
from app.tasks.models import FINISHED, Blocker, Task

_RANKS = {"high": 0, "normal": 1, "low": 2}
_UNMET = Prepared(
    select(Task.id, Task.status)
    .join(Blocker, Blocker.blocker_id == Task.id)
    .where(Blocker.task_id == bindparam("id"), Task.status != "done")
)
_UNFINISHED_CHILD = Prepared(
    select(Task.id).where(Task.parent_id == bindparam("id"), *(Task.status != each for each in FINISHED)).limit(1)
)


def settle(session: Session, *tasks: Task | None) -> None:
    """Call it, under `hold_tasks`, for each task whose status, times, blockers or children have changed."""
    todo = deque(filter(None, tasks))
    while todo:
        task = todo.popleft()
        session.flush()
        unmet, parent = _UNMET.rows(session, id=task.id), parent_of(session, task)
        blocked = bool(unmet or (parent and parent.blocked))
        if blocked != task.blocked:
            task.blocked = blocked
            todo.extend(children_of(session, task))
        became_ready = _requeue(session, task)
        if task.status != "failed":
            ask_owner(session, task, _wanted_of_owner(task))
        file_result_item(session, task)
        _check_for_stall(session, task, [each for each in unmet if each.status in ("failed", "cancelled")])
        if became_ready:
            where = (task.id, None, task.project)
            tell_listeners(session, TaskReady(ORBIT, "Ready", *where, status=task.status, assignee=task.assignee))
    session.flush()


def settle_with_others(session: Session, task: Task) -> None:
    """For a task that has finished or been reopened."""
    settle(session, task, parent_of(session, task), *dependants_of(session, task))


def has_unfinished_child(session: Session, task: Task) -> bool:
    return _UNFINISHED_CHILD.scalar(session, id=task.id) is not None


def place_of(task: Task) -> str:
    due = f"{task.due:%Y%m%d%H%M%S}" if task.due else "9" * 14
    return f"{_RANKS[task.priority]}{due}{task.created_at:%Y%m%d%H%M%S%f}"


def _requeue(session: Session, task: Task) -> bool:
    was_ready, task.place = task.queue == "ready", place_of(task)
    if task.status != "open" or task.blocked or has_unfinished_child(session, task):
        task.queue = None
    else:
        task.queue = "later" if task.not_before and task.not_before > session.now else "ready"
    if task.queue != "ready" or was_ready:
        return False
    task.ready_at = session.now
    return True


def _wanted_of_owner(task: Task) -> str | None:
    if task.status == "in_review":
        return "task_review"
    return "task" if task.assignee == OWNER and task.queue == "ready" else None


def ask_owner(session: Session, task: Task, kind: str | None) -> None:
    """Show the task in the Inbox as an item of this kind, in place of any other."""
    if kind == task.inbox_kind:
        return
    if task.stalled == "overdue" and "task" in (kind, task.inbox_kind):
        # It is shown anew, on the owner's own card or on one beside it.
        replace_items(session, task.id, ["stalled_task"])
        task.stalled = None
    if task.inbox_kind:
        replace_items(session, task.id, [task.inbox_kind])
    task.inbox_kind = kind
    if kind:
        agent_id = task.holder or (None if task.created_by == OWNER else task.created_by)
        open_item(session, ORBIT, NewItem(kind, task.id, task.title, 1, agent_id, task.project))


def file_result_item(session: Session, task: Task) -> None:
    """The card or message by which the owner hears of a task's end links its result, which needs no item beside it."""
    is_told = task.inbox_kind in ("task_review", "failed_task") or (task.status, task.created_by) == ("done", OWNER)
    for item in open_items(session, task.entry_id, "result") if is_told and task.entry_id and task.run_key else ():
        if (item.detail or {}).get("run_key") == task.run_key:
            item.state, item.group, item.resolved_at, item.resolved_by = "filed", None, session.now, ORBIT.label


def follow_in_inbox(session: Session, task: Task) -> None:
    """After the title or the project has changed."""
    items = update(InboxItem).filter_by(subject_id=task.id, state="open")
    session.execute(items.values(project=task.project))
    session.execute(items.filter_by(kind=task.inbox_kind).values(title=_card_title(task)))
    for item in open_items(session, task.id, "stalled_task"):
        item.title = short_title(f"{item.title.partition(': ')[0]}: {task.title}")


def _card_title(task: Task) -> str:
    return short_title(f"Overdue: {task.title}" if task.inbox_kind == "task" and task.stalled else task.title)


def _check_for_stall(session: Session, task: Task, dead_blockers: list[Task]) -> None:
    if task.finished or task.status == "in_review":
        mark_stalled(session, task, None)
    elif dead_blockers and task.status != "claimed":
        ended = "has failed" if dead_blockers[0].status == "failed" else "was cancelled"
        mark_stalled(session, task, "blocked", f"Its blocker {ended}")
    elif task.due and task.due <= session.now:
        mark_stalled(session, task, "overdue", "Overdue")
    elif task.stalled != "nobody" or task.ready_at == session.now or task.queue != "ready":
        mark_stalled(session, task, None)


def mark_stalled(session: Session, task: Task, reason: str | None, lead: str = "") -> None:
    """The owner is told once for each reason, so an item that they dismissed stays away while its reason holds."""
    if reason == task.stalled:
        return
    if task.stalled:
        replace_items(session, task.id, ["stalled_task"])
    task.stalled = reason
    if task.inbox_kind == "task":
        _mark_owners_card(session, task)
    elif reason:
        item = NewItem(
            "stalled_task", task.id, f"{lead}: {task.title}", 1, None, task.project, True, {"reason": reason}
        )
        open_item(session, ORBIT, item)


def _mark_owners_card(session: Session, task: Task) -> None:
    """A ready task of the owner's has its card already. When it is overdue, that moves up and they are told again."""
    for item in open_items(session, task.id, "task"):
        item.title = _card_title(task)
        if task.stalled and item.created_at < session.now:
            item.sorted_at = session.now
            where = (task.id, item.agent_id, task.project)
            publish(session, InboxOpened(ORBIT, item.title, *where, item_id=item.id, item_kind=item.kind))
