"""Telling a run of tasks that it would otherwise overlook."""

from sqlalchemy import bindparam, exists, select

from app.core.arguments.warnings import warn
from app.core.principal import Principal
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.runs.models import Run
from app.tasks.models import Task
from app.tasks.ready import IN_QUEUE, projects_naming
from app.tasks.store import held_by

_NAMED = (IN_QUEUE, Task.assignee == bindparam("assignee"))
# Two ranges of the index, since `!=` would read every task of the run's own project.
ANY_ELSEWHERE = Prepared(
    select(
        exists().where(*_NAMED, Task.project < bindparam("project"))
        | exists().where(*_NAMED, Task.project > bindparam("project"))
    )
)
_MOST_NAMED = 3


def warn_of_tasks_elsewhere(session: Session, by: Principal, run: Run) -> None:
    """They are not offered to this run, which lacks their project's decisions and knowledge."""
    if not ANY_ELSEWHERE.scalar(session, assignee=f"agent:{run.agent_id}", project=run.project):
        return
    if projects := [each for each in projects_naming(session, by, run.agent_id) if each != run.project]:
        warn(f"Tasks that name you are ready in {_listed(projects)}. Open a run with that project to take them.")


def warn_of_unfinished_tasks(session: Session, by: Principal, run: Run) -> None:
    if ids := [task.id for task in held_by(session, run.id) if by.sees(task.project) and not task.pending_asks]:
        warn(f"This run closed without finishing {_listed(ids)}. If the work is done, say so with orbit_task_update.")


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if len(names) > _MOST_NAMED else "")
