"""The steps by which a task's status changes. The caller has called `hold_tasks`, and checked who may take the step.

open ──claim──► claimed ──► done, failed or cancelled ──reopen──► open
                   ├──► in_review ──► done, or open
                   ├──► waiting ──the last ask ends──► open
                   └──► open: handed back, taken away, or its run ended. The third attempt fails it instead.
"""

from dataclasses import replace

from sqlalchemy import select, update

from app.agents.schedule import next_after
from app.core.arguments.fields import excerpt
from app.core.arguments.slugs import OWNER
from app.core.principal import ORBIT
from app.core.storage.session import Session
from app.events import RunClosed, RunWentSilent, TaskAdded, TaskChanged, TaskFinished
from app.messages.delivery import address_of
from app.messages.models import Message
from app.messages.schemas import MessageCreate
from app.messages.sending import send_message
from app.runs.acting import Actor
from app.runs.models import Run
from app.tasks.graph import named
from app.tasks.indexing import index_task
from app.tasks.models import Claim, Task
from app.tasks.settling import ask_owner, settle, settle_with_others
from app.tasks.store import announce, held_by, hold_tasks, insert_task

MOST_ATTEMPTS = 3

_ENDINGS = {"done": "is done", "failed": "has failed", "cancelled": "was cancelled"}
_REPEATED = ("ref", "title", "details", "project", "assignee", "priority", "review", "repeat", "created_by", "depth")
_MOST_QUOTED = 3_000


def end_claim(session: Session, task: Task, outcome: str) -> None:
    """Every claim ends here."""
    last = update(Claim).filter_by(task_id=task.id, number=task.claims)
    session.execute(last.values(outcome=outcome, ended_at=session.now))


def release(session: Session, actor: Actor, task: Task, how: str, *, counts: bool) -> None:
    """End the claim on a task that is not finished. `how` is handed_back, taken_away or lost."""
    end_claim(session, task, how)
    task.updated_at = session.now
    if counts and not task.pending_asks:
        task.attempts += 1
        if task.attempts >= MOST_ATTEMPTS:
            run = session.get_one(Run, task.run_key)
            last = "handed it back" if how == "handed_back" else f"ended as {run.status} and left it unfinished"
            why = f"{task.attempts} attempts came to nothing. The last run {last}. {run.summary or ''}".strip()
            _end(session, replace(actor, by=ORBIT), task, "failed", excerpt(why, _MOST_QUOTED))
            return
    task.status = "waiting" if task.pending_asks else "open"
    if how != "lost":
        task.holder = task.run_key = None
    verb = {"handed_back": "Handed back", "taken_away": "Taken back", "lost": "Left unfinished"}[how]
    announce(session, actor, task, TaskChanged, "Waits for an answer" if task.pending_asks else verb, fields=["status"])
    settle(session, task)


def release_held_tasks(session: Session, ended: RunClosed | RunWentSilent) -> None:
    """The run is the lease. Its agent's row is locked, so it cannot claim anything meanwhile."""
    run_key = str(ended.run_key)
    if held_by(session, run_key):
        hold_tasks(session)
        run = session.get_one(Run, run_key)
        for task in held_by(session, run_key):
            release(session, Actor(run.agent_id, task.project, ended.by, run=run), task, "lost", counts=True)


def finish(session: Session, actor: Actor, task: Task, status: str, note: str | None, *, as_holder: bool) -> None:
    if as_holder:
        end_claim(session, task, status)
    elif task.status != "in_review" and not task.finished:
        if task.status == "claimed":
            end_claim(session, task, "taken_away")
        task.holder = task.run_key = None
    if status == "done" and task.review and not actor.is_owner:
        task.status, task.outcome = "in_review", note
        announce(session, actor, task, TaskChanged, "Handed in", fields=["status"])
        settle(session, task)
    else:
        accepted = task.status == "in_review" and status == "done"
        _end(session, actor, task, status, (task.outcome or note) if accepted else note)


def _end(session: Session, actor: Actor, task: Task, status: str, outcome: str | None) -> None:
    task.status, task.outcome, task.finished_at = status, outcome, session.now
    announce(session, actor, task, TaskFinished, status.capitalize(), entry_id=task.entry_id)
    ask_owner(session, task, "failed_task" if status == "failed" and not actor.is_owner else None)
    settle_with_others(session, task)
    _tell_creator(session, actor, task)
    if task.repeat and status != "cancelled":
        _add_next(session, task, task.repeat)


def _tell_creator(session: Session, actor: Actor, task: Task) -> None:
    ended_it_itself = actor.name == task.created_by and actor.by is not ORBIT
    if ended_it_itself or (task.created_by == OWNER and task.inbox_kind):
        return
    lines = [
        f"The task {named(task)} {_ENDINGS[task.status]}.",
        task.outcome and excerpt(task.outcome, _MOST_QUOTED),
        task.entry_id and f"Its result is {task.entry_id}.",
    ]
    wanted = MessageCreate.parse({"text": "\n\n".join(filter(None, lines)), "to": address_of(task.created_by)})
    # The creator must hear of it even where the key that finished it could not write to them.
    sender = actor if actor.is_owner else replace(actor, by=ORBIT, project=task.project)
    message = session.get_one(Message, send_message(session, sender, wanted).id)
    message.project, task.message_ids = task.project, [*task.message_ids, message.id]


def _add_next(session: Session, task: Task, schedule: str) -> None:
    # One that was reopened and has finished again has its successor already.
    if session.scalar(select(Task.id).filter_by(previous_id=task.id)):
        return
    began = task.not_before or task.created_at
    begins = next_after(schedule, session.settings.zone, max(began, session.now))
    due = begins + (task.due - began) if task.due and task.due > began else None
    same = {name: getattr(task, name) for name in _REPEATED}
    following = insert_task(session, **same, not_before=begins, due=due, previous_id=task.id, hops=0)
    index_task(session, following, new=True)
    announce(session, Actor("", task.project, ORBIT), following, TaskAdded, "Added")
    settle(session, following)


def reopen(session: Session, owner: Actor, task: Task) -> None:
    """For a task that is finished, in review or waiting."""
    verb = "Sent back" if task.status == "in_review" else "Reopened"
    if task.finished:
        task.attempts = 0
    task.status = "open"
    task.holder = task.run_key = task.outcome = task.finished_at = None
    announce(session, owner, task, TaskChanged, verb, fields=["status"])
    settle_with_others(session, task)
