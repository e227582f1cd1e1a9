"""`accept_from`: work from anyone else becomes a `start_request`, and starts nothing until the owner approves it."""

from sqlalchemy import exists, func, select

from app.agents.service import get_agent
from app.core.arguments.slugs import OWNER
from app.core.background.sweeps import sweep
from app.core.errors import Conflict, Forbidden
from app.core.principal import ORBIT, AgentPrincipal, Owner, Principal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.events import TaskClaimed
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import NewItem, open_item, open_items
from app.messages.delivery import Waiting
from app.messages.models import Delivery, Message
from app.runners.models import TOPIC, Cause, Launch, Posting
from app.runners.queue import Queue, cause_of
from app.runs.acting import as_owner
from app.tasks.models import Note, Task
from app.tasks.schemas import TaskUpdate
from app.tasks.store import authors_of, hold_tasks
from app.tasks.updating import update_task

KIND = "start_request"
_AT_ONCE = 50


def unasked(queue: Queue) -> list[Task | Message]:
    """What needs approval, and the owner has not been asked about as it stands now."""
    if queue.agent.archived:
        return []
    new = Cause.asked_through.is_(None)
    tasks = queue.tasks().where(~queue.task_is_accepted(), new | queue.has_outside_note(after=Cause.asked_through))
    messages = queue.messages().where(~queue.message_is_accepted() | queue.message_is_in_a_loop(), new)
    return [*queue.session.scalars(tasks.limit(_AT_ONCE)), *queue.session.scalars(messages.limit(_AT_ONCE))]


def ask_for_approval(session: Session, runner_id: str, name: str) -> None:
    if (posting := session.get(Posting, (runner_id, name))) is None:
        return
    queue = Queue(session, posting, get_agent(session, posting.agent_id, hold=True))
    hold_tasks(session)
    for subject in unasked(queue):
        if isinstance(subject, Task):
            through = session.scalar(select(func.max(Note.id)).filter_by(task_id=subject.id)) or 0
            what, title, authors = "task", subject.title, authors_of(session, subject)
        else:
            through, what, title, authors = 0, "message", subject.text, {subject.sender}
        outsiders = sorted(authors.difference(queue.senders)) if queue.senders is not None else []
        for earlier in open_items(session, subject.id, KIND):
            if earlier.agent_id == posting.agent_id:
                _withdraw(session, earlier)
        cause_of(session, subject.id, posting.agent_id).asked_through = through
        detail = {"what": what, "from": outsiders or sorted(authors), "through": through, "loop": not outsiders}
        open_item(session, ORBIT, NewItem(KIND, subject.id, title, 1, posting.agent_id, posting.project, True, detail))


def _withdraw(session: Session, item: InboxItem) -> None:
    item.state, item.group, item.resolved_at = "replaced", None, session.now


def _is_moot(session: Session, item: InboxItem) -> bool:
    if not session.scalar(select(exists().where(Posting.agent_id == item.agent_id))):
        return True
    if task := session.get(Task, item.subject_id):
        reassigned = task.assignee == OWNER or (task.assignee.startswith("agent:") and not _names(task, item))
        return task.status != "open" or reassigned
    copy = session.get(Delivery, (item.subject_id, item.agent_id))
    return copy is None or copy.acknowledged_at is not None


def _names(task: Task, item: InboxItem) -> bool:
    return task.assignee == f"agent:{item.agent_id}"


@sweep(seconds=10)
def follow_start_requests(runtime: Runtime) -> None:
    """A runner that is waiting has its requests raised at once. This is for the others, and withdraws moot ones."""
    with runtime.database.read() as session:
        postings = session.scalars(select(Posting)).all()
        asking = [(each.runner_id, each.name) for each in postings if unasked(Queue.of(session, each))]
        items = session.scalars(select(InboxItem).filter_by(group="needs_action", kind=KIND)).all()
        moot = [(item.id, str(item.agent_id)) for item in items if _is_moot(session, item)]
    for runner_id, name in asking:
        runtime.write(ask_for_approval, runner_id, name)
    for item_id, agent_id in moot:
        with runtime.database.write() as session:
            get_agent(session, agent_id, hold=True)
            hold_tasks(session)
            item = session.get(InboxItem, item_id, with_for_update=True)
            if item and item.state == "open" and _is_moot(session, item):
                _withdraw(session, item)
                # If it comes back, the owner is asked again.
                cause_of(session, item.subject_id, agent_id).asked_through = None


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot | None:
    detail = item.detail or {}
    if how.resolution == "approve":
        cause_of(session, item.subject_id, str(item.agent_id)).approved_through = detail["through"]
        session.signal(TOPIC)
        return None
    task = session.get(Task, item.subject_id)
    if task and task.status == "open" and _names(task, item) and task.created_by in set(detail["from"]) - {OWNER}:
        # Nobody else could take it, and its creator should hear.
        note = how.text or f"The owner did not approve starting {item.agent_id} for this."
        update_task(session, as_owner(owner), task.id, TaskUpdate.parse({"status": "cancelled", "note": note}))
        return None
    return {}


def _undo(session: Session, owner: Owner, item: InboxItem, _snapshot: Snapshot) -> None:
    cause = session.get(Cause, (item.subject_id, item.agent_id))
    if cause is None or cause.asked_through != (item.detail or {})["through"] or _is_moot(session, item):
        raise Conflict("This has changed since, so the rejection cannot be undone.")


START_REQUESTS = InboxKind(
    KIND,
    ("approve", "reject"),
    _resolve,
    _undo,
    hold=lambda session, _subject_id: hold_tasks(session),
    arguments={"reject": ("text",)},
    in_batches=False,
)


def _queue_of_token(session: Session, by: Principal) -> Queue | None:
    launch = session.get(Launch, by.run_key) if isinstance(by, AgentPrincipal) and by.run_key else None
    posting = launch and session.get(Posting, (launch.runner_id, launch.name))
    return Queue.of(session, posting) if posting else None


def without_unapproved(session: Session, by: Principal, waiting: list[Waiting]) -> list[Waiting]:
    """A message that may not start a run must not steer one that was started for something else."""
    if not waiting or (queue := _queue_of_token(session, by)) is None or queue.senders is None:
        return waiting
    approved = select(Cause.subject_id).where(Cause.agent_id == queue.agent.id, Cause.approved_through.is_not(None))
    outside = [each.id for each in waiting if each.sender not in (*queue.senders, OWNER)]
    withheld = set(outside).difference(session.scalars(approved) if outside else ())
    return [each for each in waiting if each.id not in withheld]


def refuse_unapproved_claim(session: Session, claimed: TaskClaimed) -> None:
    if queue := _queue_of_token(session, claimed.by):
        task = select(Task.id).filter_by(id=claimed.subject_id).outerjoin(Cause, queue.is_cause(Task.id))
        if not session.scalar(task.where(queue.task_is_accepted())):
            raise Forbidden(f"The task {claimed.subject_id} needs the owner's approval first. Nothing was claimed.")
