"""What the owner does to a task."""

from fastapi import Response

from app.core.arguments.fields import excerpt
from app.core.arguments.warnings import collect_warnings
from app.core.errors import Conflict, Invalid
from app.core.storage.session import Session
from app.runs.acting import as_owner
from app.tasks.adding import add_task
from app.tasks.graph import blockers_of
from app.tasks.models import Task
from app.tasks.purging import purge_task
from app.tasks.schemas import TaskCreate, TaskUpdate
from app.tasks.store import get_task, hold_tasks
from app.tasks.updating import update_task
from web import task_forms
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()

_TITLE_CHARS = 100
_VERBS = {"done": "Done", "cancelled": "Cancelled", "failed": "Marked as failed", "open": "Reopened"}
_VERBS_FROM = {("in_review", "done"): "Accepted", ("in_review", "open"): "Sent back", ("claimed", "open"): "Taken back"}


@router.post("/tasks")
def create_task(visit: CurrentVisit) -> Response:
    wanted = TaskCreate.parse(task_forms.sent_fields(visit))
    with collect_warnings() as warnings, visit.runtime.database.write() as session:
        task, duplicate = add_task(session, as_owner(visit.owner), wanted, wanted.repeat)
        notice = _said("Already there, and left as it was" if duplicate else "Added", task, warnings)
        return visit.redirect(f"/tasks/{task.id}", notice)


@router.post("/tasks/{task_id}")
def edit_task(visit: CurrentVisit, task_id: str) -> Response:
    with collect_warnings() as warnings, visit.runtime.database.write() as session:
        task = _held(session, visit, task_id)
        edits, note = task_forms.edited_fields(visit, task_forms.as_form(session, task)), visit.form.get("note", "")
        _update(session, visit, task, **edits, note=note)
        return visit.back(_said("Saved" if edits else "Noted" if note.strip() else "Nothing changed", task, warnings))


@router.post("/tasks/{task_id}/status")
def change_status(visit: CurrentVisit, task_id: str) -> Response:
    with collect_warnings() as warnings, visit.runtime.database.write() as session:
        task, status = _held(session, visit, task_id), visit.form.get("status", "")
        if status not in _VERBS:
            raise Invalid(f"status must be one of {', '.join(_VERBS)}.")
        # With the number of claims, so that work which was handed in anew is not accepted unseen.
        if visit.form.get("seen") != f"{task.status}.{task.claims}":
            now = task.status.replace("_", " ")
            raise Conflict(f"Nothing was done, because the task has moved on: it is {now} now. Reload the page.")
        verb = _VERBS_FROM.get((task.status, status), _VERBS[status])
        _update(session, visit, task, status=status, note=visit.form.get("note"))
        return visit.back(_said(verb, task, warnings))


@router.post("/tasks/{task_id}/blockers")
def change_blockers(visit: CurrentVisit, task_id: str) -> Response:
    """One at a time, so that a blocker which an agent has added meanwhile stays."""
    with visit.runtime.database.write() as session:
        task, removed = _held(session, visit, task_id), visit.form.get("remove")
        kept = [each.id for each in blockers_of(session, task) if each.id != removed]
        added = [] if removed else [task_forms.picked_id(visit.form.get("add", ""))]
        _update(session, visit, task, blocked_by=kept + added)
    return visit.back("Removed the blocker" if removed else "Added the blocker")


@router.post("/tasks/{task_id}/purge")
def purge(visit: CurrentVisit, task_id: str) -> Response:
    visit.runtime.write(purge_task, visit.owner, task_id)
    return visit.redirect("/tasks", "Purged the task")


def _held(session: Session, visit: Visit, task_id: str) -> Task:
    hold_tasks(session)
    return get_task(session, visit.owner, task_id)


def _update(session: Session, visit: Visit, task: Task, /, **change: object) -> None:
    update_task(session, as_owner(visit.owner), task.id, TaskUpdate.parse(change))


def _said(verb: str, task: Task, warnings: list[str]) -> str:
    return " · ".join([f"{verb}: {excerpt(task.title, _TITLE_CHARS)}", *warnings])
