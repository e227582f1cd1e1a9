"""A task as the fields of a form, and the draft that a message, result or run makes."""

import re
from datetime import datetime, time
from typing import Any

from sqlalchemy import select

from app.core.arguments.fields import excerpt
from app.core.arguments.slugs import OWNER
from app.core.errors import Invalid, NotFound, Stale
from app.core.storage.session import Session
from app.entries.models import Entry
from app.messages.models import Message
from app.runs.models import Run
from app.tasks.graph import parent_of
from app.tasks.models import Task
from web.visit import Visit

BLANK = {
    **dict.fromkeys(("title", "details", "assignee", "project", "parent", "repeat"), ""),
    **dict.fromkeys(("due", "due_time", "not_before", "not_before_time"), ""),
    "priority": "normal",
    "review": "false",
}
# The time of day that a bare date stands for.
_TIMES = {"due": time.max, "not_before": time.min}
_TASK_ID = re.compile(r"tsk_[0-9a-z]+")
_TITLE_CHARS = 120
_QUOTED_CHARS = 20_000
_MOST_OFFERED = 200


def as_form(session: Session, task: Task) -> dict[str, str]:
    parent = parent_of(session, task)
    values = {
        # A one-line field drops line breaks, which would read as an edit.
        "title": " ".join(task.title.split()),
        "details": (task.details or "").replace("\r\n", "\n").replace("\r", "\n"),
        "assignee": "" if task.assignee == f"project:{task.project}" else task.assignee,
        "project": task.project,
        "priority": task.priority,
        "parent": picked_as(parent) if parent else "",
        "repeat": task.repeat or "",
        "review": str(task.review).lower(),
    }
    for name, bare in _TIMES.items():
        moment: datetime | None = getattr(task, name)
        local = moment and moment.astimezone(session.settings.zone)
        values[name] = local.date().isoformat() if local else ""
        values[f"{name}_time"] = f"{local:%H:%M}" if local and local.time() != bare else ""
    return values


def sent_fields(visit: Visit) -> dict[str, Any]:
    """As the REST routes take them."""
    sent: dict[str, Any] = {name: visit.form[name] for name in BLANK if name in visit.form}
    for name in _TIMES:
        if clock := sent.pop(f"{name}_time", ""):
            if not sent.get(name):
                raise Invalid(f"The time {clock[:20]} needs a day. Choose one, or clear the time.")
            sent[name] += f"T{clock}"
    if sent.get("parent", "").strip():
        sent["parent"] = picked_id(sent["parent"])
    return sent


def edited_fields(visit: Visit, current: dict[str, str]) -> dict[str, Any]:
    """A task has no version, so the form says what each field was: only what the owner changed is written."""
    edited = {}
    for name, value in sent_fields(visit).items():
        boxes = [box for box in (name, f"{name}_time") if box in visit.form]
        was = {box: visit.form.get(f"_was.{box}", current[box]) for box in boxes}
        if any(visit.form[box] != was[box] for box in boxes):
            if any(current[box] != was[box] for box in boxes):
                raise Stale(f"{name} has changed since.")
            edited[name] = value
    return edited


def picked_as(task: Task) -> str:
    """Some browsers match what is typed only against a suggestion's value, so that holds the title too."""
    return f"{_one_line(task.title)} ({task.id})"


def picked_id(text: str) -> str:
    if not (ids := _TASK_ID.findall(text)):
        raise Invalid(f"{text[:100]!r} names no task. Choose one of the suggestions, or paste a task's address or id.")
    return str(ids[-1])


def pickable(session: Session, task: Task) -> list[str]:
    others = select(Task).where(Task.finished_at.is_(None), Task.id != task.id)
    nearest = others.order_by(Task.project != task.project, Task.id.desc()).limit(_MOST_OFFERED)
    return [picked_as(each) for each in session.scalars(nearest)]


def draft_from(session: Session, source_id: str) -> dict[str, str]:
    """The owner sees it before it is added, since an agent's words become the owner's order that way."""
    if message := session.get(Message, source_id):
        sender = "me" if message.sender == OWNER else message.sender
        run = session.get(Run, message.run_key) if message.run_key else None
        return {
            "title": _one_line(message.text),
            "details": f"From a message by {sender}:\n\n{_quoted(message.text)}",
            "assignee": message.to,
            "project": message.project or (run.project if run else ""),
        }
    if entry := session.get(Entry, source_id):
        return {
            "title": _one_line(f"Follow up: {entry.title}"),
            "details": f"Follows from [{entry.id}](/vault/{entry.id}).",
            "assignee": OWNER if entry.author == OWNER else f"agent:{entry.author}",
            "project": entry.project or "",
        }
    if run := session.get(Run, source_id):
        said = f"\n\n{_quoted(run.summary)}" if run.summary else ""
        return {
            "title": _one_line(run.task or f"Finish the work of {run.agent_id}'s run"),
            "details": f"[An earlier run](/runs/{run.id}) did not get this done.{said}",
            "assignee": f"agent:{run.agent_id}",
            "project": run.project,
        }
    raise NotFound("There is no message, result or run with that id. It may have been purged.")


def _one_line(text: str) -> str:
    return excerpt(" ".join(text.split()), _TITLE_CHARS)


def _quoted(text: str) -> str:
    return excerpt("\n".join(f"> {line}" for line in text.splitlines()), _QUOTED_CHARS)
