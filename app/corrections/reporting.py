"""Keeping a correction's Inbox item and tasks in step with its marks."""

from sqlalchemy import func, select

from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import find_subject
from app.core.arguments.fields import excerpt
from app.core.principal import ORBIT, Owner, Principal
from app.core.storage.session import Session
from app.corrections.subjects import SEEING_ALL
from app.events import InboxResolved, publish
from app.inbox.models import InboxItem
from app.inbox.service import NewItem, open_item, short_title
from app.runs.acting import Actor, as_owner
from app.tasks.lifecycle import finish
from app.tasks.models import Task
from app.tasks.settling import settle
from app.tasks.store import hold_tasks

KIND = "outdated"
MOST_LISTED = 100


def hold_corrections(session: Session) -> None:
    """Before any change to corrections or marks. Such a change may reach tasks, so their lock serves for both."""
    hold_tasks(session)


def report(session: Session, by: Principal, correction: Correction, *, has_news: bool = False) -> None:
    """`has_news` says that marks were added, which the owner must see even if they have dealt with the others."""
    session.flush()
    standing = select(Mark).filter_by(correction_id=correction.id, state=STANDING)
    item = session.get(InboxItem, correction.item_id) if correction.item_id else None
    if description := _description(session, correction):
        title, detail = description
        if item and item.state == "open":
            item.title, item.detail = title, detail
        elif has_news and session.scalar(standing.where(Mark.task_id.is_(None)).limit(1)):
            new = NewItem(
                KIND, correction.subject_id, title, correction.version, None, correction.project, True, detail
            )
            correction.item_id = open_item(session, ORBIT, new)
    elif item and item.state == "open":
        item.state, item.group, item.resolved_by = "cleared", "recently_actioned", ORBIT.label
        item.resolved_at = item.sorted_at = session.now
        said = f"Cleared: {item.title}"
        publish(session, InboxResolved(ORBIT, said, item.subject_id, item_id=item.id, item_kind=KIND, resolution=None))
    _end_idle_tasks(session, by, correction)


def describe(session: Session, correction: Correction, item: InboxItem) -> None:
    """For an item that is opened again, since some of its marks may have cleared while it was closed."""
    item.title, item.detail = _description(session, correction) or (item.title, item.detail)


def _description(session: Session, correction: Correction) -> tuple[str, dict[str, object]] | None:
    standing = select(Mark).filter_by(correction_id=correction.id, state=STANDING)
    if not (count := session.scalar(select(func.count()).select_from(standing.subquery()))):
        return None
    marks = list(session.scalars(standing.order_by(Mark.change.is_(None), Mark.item_id).limit(MOST_LISTED)))
    return _title(correction, marks[0], count), _detail(session, correction, marks, count)


def _title(correction: Correction, first: Mark, count: int) -> str:
    items, ending = ("1 item", "s") if count == 1 else (f"{count:,} items", "")
    if not correction.changes:
        return f"{items} rest{ending} on something that was purged"
    change = correction.changes[first.change or 0]
    quoted = f"“{excerpt(change['was'], 120)}”"
    if first.change is None:
        return short_title(f"{items} rest{ending} on {quoted}")
    return short_title(f"{items} still say{ending} {change['old'] if change['new'] else quoted}")


def _detail(session: Session, correction: Correction, marks: list[Mark], count: int) -> dict[str, object]:
    change = correction.changes[marks[0].change or 0] if correction.changes else {}
    listed = [
        {"id": item.id, "kind": item.kind, "title": item.title, "version": item.version, "quote": mark.quote}
        for mark in marks
        if (item := find_subject(session, SEEING_ALL, mark.item_id))
    ]
    said = {"was": change.get("was"), "now": change.get("now"), "how": correction.how}
    return {"correction": correction.id, **said, "count": count, "items": listed}


def _end_idle_tasks(session: Session, by: Principal, correction: Correction) -> None:
    """A task whose items are all up to date would cost a run for nothing. One that a run holds is that run's to end."""
    given = select(Mark.task_id).filter_by(correction_id=correction.id).where(Mark.task_id.is_not(None))
    idle = select(Task).where(Task.id.in_(given), Task.id.not_in(given.filter_by(state=STANDING)))
    for task in session.scalars(idle.where(Task.finished_at.is_(None))).all():
        if isinstance(by, Owner):
            finish(session, as_owner(by), task, "cancelled", "The correction was undone.", as_holder=False)
        elif task.status == "open" and task.assignee.startswith("agent:"):
            agent = Actor(task.assignee.removeprefix("agent:"), task.project, ORBIT)
            finish(session, agent, task, "done", "None of its items is outdated any more.", as_holder=False)
        settle(session, task)
