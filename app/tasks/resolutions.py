"""Acting on a task from the Inbox. The way back from any of these is to reopen the task."""

from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.runs.acting import as_owner
from app.tasks.schemas import TaskUpdate
from app.tasks.store import hold_tasks
from app.tasks.updating import update_task

_STATUS_AFTER = {"done": "done", "approve": "done", "cancel": "cancelled", "reject": "open", "retry": "open"}
_WITH_NOTE = dict.fromkeys(_STATUS_AFTER, ("text",))


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> None:
    change = TaskUpdate.parse({"status": _STATUS_AFTER[how.resolution], "note": how.text})
    update_task(session, as_owner(owner), item.subject_id, change)


def _hold(session: Session, _task_id: str) -> None:
    hold_tasks(session)


TASK_ITEMS = [
    InboxKind("task", ("done", "cancel"), _resolve, hold=_hold, arguments=_WITH_NOTE),
    InboxKind("task_review", ("approve", "reject"), _resolve, hold=_hold, arguments=_WITH_NOTE),
    InboxKind("failed_task", ("retry", "cancel"), _resolve, hold=_hold, arguments=_WITH_NOTE),
    InboxKind("stalled_task", ("dismiss",), hold=_hold),
]
