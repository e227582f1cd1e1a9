"""The owner's answer to a list of outdated items: send them back to their authors, or let them stand."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import select, update

from app.agents.service import find_agent
from app.citations.marks import as_seen_by
from app.citations.models import STANDING, Correction, Mark
from app.citations.subjects import Subject, find_subject
from app.core.arguments.fields import excerpt
from app.core.arguments.slugs import OWNER
from app.core.background.jobs import enqueue
from app.core.errors import Conflict
from app.core.principal import OrbitItself, Owner
from app.core.storage.session import Session
from app.corrections.judging import judge_later
from app.corrections.marking import MARK_JOB, review_marks
from app.corrections.recording import end_marks
from app.corrections.reporting import KIND, describe, hold_corrections
from app.corrections.subjects import SEEING_ALL
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.projects.service import GENERAL
from app.runs.acting import Actor, as_owner
from app.tasks.adding import add_task
from app.tasks.models import Task
from app.tasks.schemas import TaskChange, TaskFields
from app.tasks.updating import update_task

_ITEMS_PER_TASK = 25
_HOW = {
    "entry": "orbit_result with supersedes {id}",
    "decision": "orbit_decide with supersedes {id}",
    "file": "store it again under the ref {ref}",
    "table": "orbit_table_write to {ref}",
}


@dataclass(frozen=True)
class Outdated:
    item: Subject
    mark: Mark


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot:
    correction = _correction_of(session, item)
    if how.resolution == "dismiss":
        correction.state = "dismissed"
        end_marks(session, correction, "dismissed")
        return {}
    waiting = select(Mark).filter_by(correction_id=correction.id, state=STANDING, task_id=None).order_by(Mark.item_id)
    by_author: dict[tuple[str, str], list[Outdated]] = defaultdict(list)
    for mark in session.scalars(waiting).all():
        if subject := find_subject(session, SEEING_ALL, mark.item_id):
            by_author[subject.author, subject.project or _home_of(session, subject.author)].append(
                Outdated(subject, mark)
            )
    tasks = [
        _add_task(session, owner, correction, author, project, own[first : first + _ITEMS_PER_TASK], how.text)
        for (author, project), own in by_author.items()
        for first in range(0, len(own), _ITEMS_PER_TASK)
    ]
    return {"tasks": tasks}


def _undo(session: Session, owner: Owner, item: InboxItem, snapshot: Snapshot) -> None:
    correction = _correction_of(session, item)
    if correction.state == "undone" or correction.item_id != item.id:
        raise Conflict("The correction has been undone or has marked more since, so this cannot be undone.")
    marks = select(Mark).filter_by(correction_id=correction.id)
    if correction.state == "dismissed":
        _resume(session, correction)
    if not session.scalar(marks.filter_by(state=STANDING).limit(1)):
        raise Conflict("Every one of these items has been brought up to date since, so there is nothing to undo.")
    describe(session, correction, item)
    tasks = snapshot.get("tasks", [])
    session.execute(
        update(Mark).where(Mark.correction_id == correction.id, Mark.task_id.in_(tasks)).values(task_id=None)
    )
    for task_id in session.scalars(select(Task.id).where(Task.id.in_(tasks), Task.finished_at.is_(None))).all():
        update_task(session, as_owner(owner), task_id, TaskChange(status="cancelled"))


def _resume(session: Session, correction: Correction) -> None:
    """Its jobs were dropped while it was dismissed, so the search is made again, and the model reads what is marked."""
    correction.state = STANDING
    enqueue(session, MARK_JOB, correction.id)
    for mark in session.scalars(select(Mark).filter_by(correction_id=correction.id, state="dismissed")).all():
        mark.state = STANDING
        session.flush()
        review_marks(session, mark.item_id)
        if mark.quote:
            judge_later(session, correction.id, mark.item_id)


def _correction_of(session: Session, item: InboxItem) -> Correction:
    assert item.detail
    return session.get_one(Correction, item.detail["correction"])


def _home_of(session: Session, author: str) -> str:
    agent = find_agent(session, author)
    return (agent and agent.project) or GENERAL


def _add_task(
    session: Session,
    owner: Owner,
    correction: Correction,
    author: str,
    project: str,
    own: list[Outdated],
    note: str | None,
) -> str:
    # Any key of the task's project can read it, so it quotes only what all of them may know.
    any_key = Actor("", project, OrbitItself(None, (project,)))
    seen = [as_seen_by(session, any_key, correction, each.mark.change) for each in own]
    said = [
        f"The owner corrected {each.id}.\nIt was: {each.was}\nIt is now: {each.now or 'withdrawn.'}"
        for each in seen
        if each and each.was
    ] or ["The owner corrected something that these items rest on. orbit_get shows it under `outdated`."]
    steps = "\n".join(_step(each) for each in own)
    advice = "Check each item and file it again, with its sources. The new version clears its mark."
    what = f"“{excerpt(own[0].item.title, 100)}”" if len(own) == 1 else f"{len(own)} items"
    wanted = TaskFields(
        title=f"Update {what} after a correction",
        details="\n\n".join(filter(None, [*list(dict.fromkeys(said))[:5], note, advice, steps])),
        assignee=OWNER if author == OWNER else f"agent:{author}",
        project=project,
    )
    task, _ = add_task(session, as_owner(owner), wanted)
    correction.task_ids = [*correction.task_ids, task.id]
    for each in own:
        each.mark.task_id = task.id
    return task.id


def _step(outdated: Outdated) -> str:
    item = outdated.item
    how = "orbit_result with the ref {ref}" if item.kind == "entry" and item.ref else _HOW[item.kind]
    return f"- {excerpt(item.title, 100)} ({item.id}): {how.format(id=item.id, ref=item.ref)}"


OUTDATED_ITEMS = InboxKind(
    KIND,
    ("send_back", "dismiss"),
    _resolve,
    _undo,
    hold=lambda session, _subject_id: hold_corrections(session),
    arguments={"send_back": ("text",)},
)
