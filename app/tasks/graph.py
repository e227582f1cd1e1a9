"""How tasks wait for each other, through blockers and parents.

A task's start waits for the end of each of its blockers, and for its parent's start. Its end waits for its own start,
and for the end of each child. A cycle is a loop among these starts and ends.
"""

from collections import deque
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Literal

from sqlalchemy import Text, bindparam, delete, select

from app.core.arguments.fields import excerpt
from app.core.errors import Invalid
from app.core.principal import Principal
from app.core.storage.prepared import Prepared, inserting
from app.core.storage.session import Session
from app.tasks.models import Blocker, Task
from app.tasks.store import get_task

Point = tuple[Literal["start", "end"], str]

_MOST_SPELLED = 20
_ID = bindparam("id", type_=Text)
_CHILD_IDS = Prepared(select(Task.id).where(Task.parent_id == _ID))
_DEPENDANT_IDS = Prepared(select(Blocker.task_id).where(Blocker.blocker_id == _ID))
_PARENT_ID = Prepared(select(Task.parent_id).where(Task.id == _ID, Task.parent_id.is_not(None)))


class Cycle(Invalid):
    code = "cycle"


def children_of(session: Session, task: Task) -> list[Task]:
    return list(session.scalars(select(Task).filter_by(parent_id=task.id).order_by(Task.id)))


def blockers_of(session: Session, task: Task) -> list[Task]:
    own = select(Task).join(Blocker, Blocker.blocker_id == Task.id).where(Blocker.task_id == task.id)
    return list(session.scalars(own.order_by(Task.id)))


def dependants_of(session: Session, task: Task) -> list[Task]:
    waiting = select(Task).join(Blocker, Blocker.task_id == Task.id).where(Blocker.blocker_id == task.id)
    return list(session.scalars(waiting.order_by(Task.id)))


def parent_of(session: Session, task: Task) -> Task | None:
    return session.get(Task, task.parent_id) if task.parent_id else None


def set_blockers(session: Session, by: Principal, task: Task, blocker_ids: list[str]) -> bool:
    """Replace the blockers that the key can see, and say whether that changed any."""
    wanted = {get_task(session, by, each, "blocked_by").id for each in blocker_ids}
    present = {each.id for each in blockers_of(session, task) if by.sees(each.project)}
    if dropped := present - wanted:
        session.execute(delete(Blocker).where(Blocker.task_id == task.id, Blocker.blocker_id.in_(dropped)))
    for blocker_id in wanted - present:
        inserting(Blocker).rows(session, task_id=task.id, blocker_id=blocker_id)
    if wanted - present:
        _refuse_cycle(session, by, ("start", task.id))
    return wanted != present


def set_parent(session: Session, by: Principal, task: Task, parent_id: str | None) -> None:
    task.parent_id = parent_id and get_task(session, by, parent_id, "parent").id
    _refuse_cycle(session, by, ("end", task.id))
    _refuse_cycle(session, by, ("start", task.id))


def _waiting_for(session: Session, point: Point) -> Iterator[Point]:
    side, task_id = point
    if side == "start":
        yield "end", task_id
    else:
        yield from (("end", each) for each in _PARENT_ID.scalars(session, id=task_id))
    starters = _CHILD_IDS if side == "start" else _DEPENDANT_IDS
    yield from (("start", each) for each in starters.scalars(session, id=task_id))


def _refuse_cycle(session: Session, by: Principal, origin: Point) -> None:
    """Searches what waits for the origin, of which a new task has little. Finished ones count: they can be reopened."""
    session.flush()
    waits_for: dict[Point, Point] = {}
    todo = deque([origin])
    while todo and origin not in waits_for:
        point = todo.popleft()
        for waiting in _waiting_for(session, point):
            if waiting not in waits_for:
                waits_for[waiting] = point
                todo.append(waiting)
    if origin in waits_for:
        loop = [origin, waits_for[origin]]
        while loop[-1] != origin:
            loop.append(waits_for[loop[-1]])
        raise Cycle(f"That would make a cycle: {_spelled(session, by, loop)}. Nothing was done.")


def _spelled(session: Session, by: Principal, loop: list[Point]) -> str:
    links = {("start", "end"): "is blocked by", ("end", "end"): "waits for its child", ("start", "start"): "is part of"}
    steps = []
    for (side, task_id), (next_side, next_id) in pairwise(loop):
        if link := links.get((side, next_side)):
            one, other = session.get_one(Task, task_id), session.get_one(Task, next_id)
            seen = by.sees(one.project) and by.sees(other.project)
            steps.append(f"{named(one)} {link} {named(other)}" if seen else "…")
    steps = [step for step, _ in groupby(steps)]
    if len(steps) > _MOST_SPELLED:
        steps[_MOST_SPELLED - 2 : -1] = [f"{len(steps) - _MOST_SPELLED + 1} more steps"]
    return "; ".join(steps)


def named(task: Task) -> str:
    return f'"{excerpt(task.title, 100)}" ({task.id})'
