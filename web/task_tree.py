"""The part of a task's tree that its page shows: the way down to it, its siblings, and what is below it."""

from dataclasses import dataclass

from sqlalchemy import func, select

from app.core.storage.session import Session
from app.tasks.graph import parent_of
from app.tasks.models import Task

_MOST_ABOVE = 3
_DEEPEST = 6
_MOST_CHILDREN = 30
_MOST_ROWS = 120


@dataclass(frozen=True)
class Branch:
    task: Task
    depth: int
    # How many of its children are not shown.
    hidden: int


def tree_of(session: Session, task: Task) -> list[Branch]:
    """In reading order. A task with neither parent nor children is its whole tree."""
    path = [task]
    while len(path) <= _MOST_ABOVE and (parent := parent_of(session, path[0])):
        path.insert(0, parent)
    branches: list[Branch] = []

    def add(node: Task, depth: int, *, opened: bool) -> None:
        total = session.scalar(select(func.count()).where(Task.parent_id == node.id)) or 0
        children: list[Task] = []
        if total and (node in path or (opened and depth < _DEEPEST and len(branches) < _MOST_ROWS)):
            oldest = select(Task).filter_by(parent_id=node.id).order_by(Task.created_at, Task.id)
            children = list(session.scalars(oldest.limit(_MOST_CHILDREN)))
            children += [each for each in path if each.parent_id == node.id and each not in children]
        branches.append(Branch(node, depth, total - len(children)))
        for child in children:
            add(child, depth + 1, opened=opened or child is task)

    add(path[0], 0, opened=path[0] is task)
    return branches
