"""Changing a task: who may do what, and the edits themselves."""

from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Forbidden
from app.core.storage.session import Session
from app.entries.versions import get_entry
from app.events import TaskChanged
from app.projects.service import ensure_project
from app.runs.acting import Actor
from app.tasks.adding import warn_if_never_in_time
from app.tasks.assignees import resolve_assignee, warn_if_elsewhere
from app.tasks.claiming import already_held
from app.tasks.graph import children_of, parent_of, set_blockers, set_parent
from app.tasks.indexing import index_task
from app.tasks.lifecycle import finish, release, reopen
from app.tasks.models import Task
from app.tasks.schemas import TaskChange, TaskUpdate
from app.tasks.settling import follow_in_inbox, has_unfinished_child, settle
from app.tasks.store import announce, fingerprint, get_task, hold_tasks, write_note

# Only by the owner. A model sends null for what it means to leave alone.
_CLEARABLE = ("assignee", "blocked_by", "due", "not_before", "details", "parent", "repeat", "entry_id")
_EDITS = [name for name in TaskUpdate.model_fields if name not in ("status", "note")]


def update_task(session: Session, actor: Actor, task_id: str, change: TaskChange) -> Task:
    hold_tasks(session)
    task = get_task(session, actor.by, task_id)
    sent = change.changes(clearable=_CLEARABLE if actor.is_owner else ())
    edits, status = {name: sent[name] for name in _EDITS if name in sent}, change.status
    note = change.note if change.note and change.note.strip() else None
    is_holder = _is_last_holder(actor, task) and task.status in ("claimed", "open")
    if _repeats_its_end(actor, task, status):
        warn(f"The task was already {task.status.replace('_', ' ')}, and stays so.")
        status, edits = None, {} if task.entry_id or not change.entry_id else {"entry_id": change.entry_id}
        note = None if note == task.outcome else note
    elif not actor.is_owner:
        _check_rights(session, actor, task, status, edits, is_holder)
    if (task.status, status) == ("in_review", "open"):
        # Or the next run would see only that an earlier one had called it done.
        note = note or "Sent back from review, with no reason given."
    changed = _edit(session, actor, task, edits)
    if note:
        write_note(session, task, actor.name, note)
    if changed or note:
        fields = [*changed, "notes"] if note else changed
        if changed or not status:
            announce(session, actor, task, TaskChanged, "Changed" if changed else "Noted", fields=fields)
    before = task.status
    _change_status(session, actor, task, status, note, changed, is_holder)
    if changed or note or task.status != before:
        task.updated_at = session.now
    if note or {"title", "details", "project"}.intersection(changed):
        index_task(session, task)
    settle(session, task)
    return task


def _is_last_holder(actor: Actor, task: Task) -> bool:
    """A call that belongs to no run counts too: that is how a run that went silent looks if it sends no run_id."""
    return not actor.is_owner and task.holder == actor.name and actor.run_key in (None, task.run_key)


def _repeats_its_end(actor: Actor, task: Task, status: str | None) -> bool:
    if status in (None, "open"):
        return False
    if _is_last_holder(actor, task):
        return task.status == status or (task.status, status) == ("in_review", "done")
    return task.status == status and (actor.is_owner or (status == "cancelled" and actor.name == task.created_by))


def _check_rights(
    session: Session, actor: Actor, task: Task, status: str | None, edits: dict[str, Any], is_holder: bool
) -> None:
    if not (status or edits) or (is_holder and task.status == "claimed"):
        return
    is_creator, state = actor.name == task.created_by, task.status.replace("_", " ")
    if task.finished or (task.status == "in_review" and not (is_creator and status == "cancelled")):
        raise Conflict(
            f"This task is {state}, so only the owner can change it now. Nothing was done. Send only a note."
        )
    if is_holder and (status or edits.keys() == {"entry_id"}):
        return
    if status in ("done", "failed") or (status == "open" and task.status != "open"):
        if task.status == "claimed":
            raise already_held(session, actor, task, "Only that run and the owner can finish it or hand it back.")
        advice = "Claim it first." if task.status == "open" else "It can be claimed once its ask has ended."
        raise Conflict(f"This task is {state}, and this run does not hold it. Nothing was done. {advice}")
    if not is_creator:
        raise Forbidden("Only a task's holder, its creator and the owner can change it. You can send only a note.")


def _edit(session: Session, actor: Actor, task: Task, edits: dict[str, Any]) -> list[str]:
    """Returns the names of the fields that changed."""
    values, changed = _stored_values(session, actor, task, edits), []
    for name, value in values.items():
        if getattr(task, name) != value:
            setattr(task, name, value)
            changed.append(name)
    if "parent" in edits and edits["parent"] != task.parent_id:
        changed.append("parent")
        former = parent_of(session, task)
        set_parent(session, actor.by, task, edits["parent"])
        settle(session, former, parent_of(session, task))
    if "blocked_by" in edits and set_blockers(session, actor.by, task, edits["blocked_by"] or []):
        changed.append("blocked_by")
    if {"title", "details", "project"}.intersection(changed):
        task.fingerprint = fingerprint(task.title, task.details)
        follow_in_inbox(session, task)
    if "assignee" in changed:
        # It becomes ready anew, which wakes its new assignee.
        task.queue = None
        warn_if_elsewhere(task)
    if {"due", "not_before"}.intersection(changed):
        warn_if_never_in_time(task)
    if changed:
        write_note(session, task, actor.name, ", ".join(changed), "edit")
    return changed


def _stored_values(session: Session, actor: Actor, task: Task, edits: dict[str, Any]) -> dict[str, Any]:
    values = {name: value for name, value in edits.items() if name not in ("parent", "blocked_by")}
    project = task.project
    if "project" in values:
        project = values["project"] = ensure_project(session, actor.by, values["project"])
        if task.assignee == f"project:{task.project}":
            values.setdefault("assignee", None)
    if values.get("assignee"):
        values["assignee"], may_wake = resolve_assignee(session, actor, values["assignee"])
        if values["assignee"] != task.assignee:
            task.hops = 0 if may_wake else None
    elif "assignee" in values:
        values["assignee"] = f"project:{project}"
    for name in values.keys() & {"due", "not_before"}:
        values[name] = session.moment(values[name], end_of_day=name == "due", ahead=True)
    if "details" in values and not (values["details"] or "").strip():
        values["details"] = None
    if values.get("entry_id"):
        get_entry(session, actor.by, values["entry_id"])
    return values


def _change_status(
    session: Session,
    actor: Actor,
    task: Task,
    status: str | None,
    note: str | None,
    changed: list[str],
    is_holder: bool,
) -> None:
    reassigned = "assignee" in changed and task.assignee != f"agent:{task.holder}"
    if status and status != "open":
        finish(session, actor, task, status, note, as_holder=is_holder)
        _warn_of_what_is_left(session, actor, task)
    elif task.status == "claimed" and is_holder and (status or reassigned):
        put_off = "not_before" in changed and task.not_before is not None and task.not_before > session.now
        settle(session, task)
        excused = reassigned or put_off or task.blocked or has_unfinished_child(session, task)
        release(session, actor, task, "handed_back", counts=not excused)
    elif task.status == "claimed" and (status or reassigned):
        release(session, actor, task, "taken_away", counts=False)
    elif status and task.status != "open":
        reopen(session, actor, task)
    elif reassigned and task.status in ("open", "waiting"):
        # The run that lost it may not finish it any more.
        task.holder = task.run_key = None


def _warn_of_what_is_left(session: Session, actor: Actor, task: Task) -> None:
    if left := [each.id for each in children_of(session, task) if not each.finished and actor.by.sees(each.project)]:
        warn(f"Its unfinished children stay as they are: {', '.join(left[:10])}{', …' * (len(left) > 10)}.")
    if task.repeat and task.status == "cancelled":
        warn("A cancelled task does not repeat.")
