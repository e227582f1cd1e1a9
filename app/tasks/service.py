"""Listing and reading tasks."""

from functools import partial

from sqlalchemy import ColumnElement, select

from app.core.arguments.slugs import OWNER
from app.core.errors import NotFound
from app.core.principal import Principal, find_visible
from app.core.storage.paging import Page, paged
from app.core.storage.session import Session
from app.entries.sources import Readable, Source
from app.projects.aliases import current_slug
from app.projects.service import no_such_ref, visible_slug
from app.runs.acting import Actor
from app.runs.membership import current_scope
from app.tasks.indexing import text_of
from app.tasks.models import FINISHED, IS_LIVE, Task
from app.tasks.ready import is_ready
from app.tasks.schemas import TaskQuery, TaskView
from app.tasks.store import get_task
from app.tasks.views import task_detail, task_view

_ORDERS = {"newest": (Task.id,), "best": (Task.place, Task.id), "changed": (Task.updated_at, Task.id)}


def list_tasks(session: Session, by: Principal, query: TaskQuery, *, brief: bool = False) -> Page[TaskView]:
    statement = select(Task).where(*conditions_of(session, by, query))
    if query.status and query.status not in FINISHED:
        # Or the database would go through all tasks in the list's order.
        statement = statement.where(Task.id.in_(select(Task.id).where(IS_LIVE).correlate(None)))
    view = partial(task_view, session, by, brief=brief)
    return paged(session, statement, query, _ORDERS[query.sort], view, descending=query.sort != "best")


def conditions_of(session: Session, by: Principal, query: TaskQuery) -> list[ColumnElement[bool]]:
    conditions = [by.visible(Task.project)]
    if query.project:
        conditions.append(Task.project == visible_slug(session, by, query.project))
    if query.status:
        groups = {
            "ready": is_ready(session.now),
            "unfinished": Task.finished_at.is_(None),
            "stalled": Task.stalled.in_(["overdue", "nobody"]) if by.limited else Task.stalled.is_not(None),
        }
        conditions.append(groups.get(query.status, Task.status == query.status))
    if query.assignee:
        conditions.append(Task.assignee == current_scope(session, by, query.assignee))
    if query.agent_id:
        agent_id = current_slug(session, "agent", query.agent_id)
        holds = (Task.holder == agent_id) & Task.status.not_in(["open", "waiting"])
        conditions.append((Task.assignee == (OWNER if agent_id == OWNER else f"agent:{agent_id}")) | holds)
    if query.created_by:
        conditions.append(Task.created_by == current_slug(session, "agent", query.created_by))
    if query.parent:
        conditions.append(Task.parent_id == get_task(session, by, query.parent, "parent").id)
    if query.ref:
        conditions.append(Task.ref == query.ref)
    if query.priority:
        conditions.append(Task.priority == query.priority)
    if query.since:
        conditions.append(Task.updated_at >= session.moment(query.since))
    if query.until:
        conditions.append(Task.updated_at <= session.moment(query.until, end_of_day=True))
    if query.due_by:
        conditions.append(Task.due <= session.moment(query.due_by, end_of_day=True, ahead=True))
    return conditions


def id_of_ref(session: Session, reader: Actor, ref: str) -> str:
    """Of the newest task with this ref, since a finished task's ref can be used again."""
    if ids := session.scalars(select(Task.id).filter_by(ref=ref, project=reader.project)).all():
        return max(ids)
    raise no_such_ref(session, reader.by, [Task], "task", ref, reader.project)


def read_task(session: Session, reader: Actor, task_id: str, number: int | None) -> Readable | None:
    if (task := find_visible(session, reader.by, Task, task_id)) is None:
        return None
    if number not in (None, 1):
        raise NotFound("A task has no versions. Leave version out.")
    return Readable(
        id=task.id,
        kind="task",
        title=task.title,
        content=text_of(session, task),
        version=1,
        ref=task.ref,
        project=task.project,
        status=task.status,
        author=task.created_by,
        created_at=task.created_at,
        task=task_detail(session, reader.by, task).model_dump(mode="json", exclude={"details", "notes"}),
    )


TASK_READER = Source("task", "tsk", read_task)
