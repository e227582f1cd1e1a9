"""What got done in a period, and what is stuck or due now."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select

from app.briefing.leads import lead_of
from app.briefing.periods import Period, day_of
from app.briefing.schemas import TaskLine, TaskList, Tasks
from app.core.storage.session import Session
from app.inbox.service import short_title
from app.tasks.models import IS_LIVE, Task

_SHOWN = 20
_STUCK_BECAUSE = {"blocked": "a blocker failed or was cancelled", "nobody": "nobody takes it"}
# A failure counts until the owner has retried or cancelled it.
IS_STUCK = IS_LIVE & (
    (Task.finished_at.is_(None) & Task.stalled.in_(_STUCK_BECAUSE)) | (Task.inbox_kind == "failed_task")
)


def tasks_of(session: Session, period: Period) -> Tasks:
    unfinished = Task.finished_at.is_(None)
    due_by = day_of(session, session.now + timedelta(days=7 if period.is_week else 1)).until
    return Tasks(
        done=_listed(session, _done_in(period), Task.finished_at.desc()),
        stuck=_listed(session, IS_STUCK, Task.place),
        due=_listed(session, unfinished & Task.due.is_not(None) & (Task.due < due_by), Task.due),
    )


def count_done(session: Session, period: Period) -> int:
    return _count(session, _done_in(period))


def _done_in(period: Period) -> ColumnElement[bool]:
    return period.holds(Task.finished_at) & (Task.status == "done")


def _count(session: Session, which: ColumnElement[bool]) -> int:
    return session.scalar(select(func.count()).select_from(Task).where(which)) or 0


def _listed(
    session: Session, which: ColumnElement[bool], order: SQLColumnExpression[datetime | str | None]
) -> TaskList:
    tasks = session.scalars(select(Task).where(which).order_by(order, Task.id).limit(_SHOWN)).all()
    count = _count(session, which) if len(tasks) == _SHOWN else len(tasks)
    return TaskList(count=count, items=[_line(session, task) for task in tasks])


def _line(session: Session, task: Task) -> TaskLine:
    return TaskLine(
        id=task.id,
        title=short_title(task.title),
        project=task.project,
        assignee=task.assignee,
        status=task.status,
        claimed_by=task.holder if task.status != "open" else None,
        lead=lead_of(task.outcome or "", task.title),
        stuck_because="it failed" if task.status == "failed" else _STUCK_BECAUSE.get(task.stalled or ""),
        due=task.due,
        overdue=bool(task.due and not task.finished and task.due <= session.now),
        finished_at=task.finished_at,
    )
