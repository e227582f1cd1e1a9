from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.arguments.warnings import collect_warnings
from app.core.storage.paging import Page
from app.runs.acting import as_owner
from app.tasks import adding, service, updating
from app.tasks.purging import purge_task
from app.tasks.schemas import NewTask, OwnersTask, TaskCreate, TaskQuery, TaskUpdate, TaskView
from app.tasks.store import get_task, hold_tasks
from app.tasks.views import owners_task

router = api_router(OwnerRoute, "tasks")


class RemovedTask(BaseModel):
    id: str
    status: str


@router.get("/tasks")
def list_tasks(runtime: CurrentRuntime, owner: CurrentOwner, query: Annotated[TaskQuery, Query()]) -> Page[TaskView]:
    return runtime.read(service.list_tasks, owner, query)


@router.post("/tasks", status_code=201)
def create_task(runtime: CurrentRuntime, owner: CurrentOwner, wanted: TaskCreate) -> NewTask:
    with collect_warnings() as warnings, runtime.database.write() as session:
        task, duplicate = adding.add_task(session, as_owner(owner), wanted, wanted.repeat)
        return NewTask(**dict(owners_task(session, owner, task)) | {"warnings": warnings}, duplicate=duplicate)


@router.get("/tasks/{task_id}")
def read_task(runtime: CurrentRuntime, owner: CurrentOwner, task_id: str) -> OwnersTask:
    with runtime.database.read(snapshot=True) as session:
        return owners_task(session, owner, get_task(session, owner, task_id))


@router.patch("/tasks/{task_id}")
def update_task(runtime: CurrentRuntime, owner: CurrentOwner, task_id: str, change: TaskUpdate) -> OwnersTask:
    """`status: open` reopens a finished task, sends one in review back, or takes one from its holder."""
    with collect_warnings() as warnings, runtime.database.write() as session:
        task = updating.update_task(session, as_owner(owner), task_id, change)
        return owners_task(session, owner, task).model_copy(update={"warnings": warnings})


@router.delete("/tasks/{task_id}")
def remove_task(runtime: CurrentRuntime, owner: CurrentOwner, task_id: str, purge: bool = False) -> RemovedTask:
    """Cancels the task, unless it is done. With `purge`, erases it with its notes."""
    with runtime.database.write() as session:
        if purge:
            purge_task(session, owner, task_id)
            return RemovedTask(id=task_id, status="purged")
        hold_tasks(session)
        task = get_task(session, owner, task_id)
        if task.status != "done":
            updating.update_task(session, as_owner(owner), task_id, TaskUpdate(status="cancelled"))
        return RemovedTask(id=task_id, status=task.status)
