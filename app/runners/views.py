"""Runners, their queues and their runs' work, as the owner sees them."""

from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select

from app.asks.models import Ask
from app.core.principal import Principal
from app.core.storage.paging import Page
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.service import short_title
from app.messages.models import Message
from app.projects.service import is_over_budget
from app.runners.limits import unheld_limits
from app.runners.models import OFFLINE_AFTER, Launch, Posting, Runner
from app.runners.queue import Queue
from app.runners.registry import postings_of
from app.runners.schemas import Branch, PostingView, Queued, RunnerView, RunWork
from app.runs.models import Run
from app.tasks.models import Task
from app.tasks.ready import IN_QUEUE

_LISTED = 20


def list_runners(session: Session, agent_id: str | None = None) -> Page[RunnerView]:
    """With `agent_id`, only the runners that have this agent, and only it."""
    views = []
    for runner in session.scalars(select(Runner).order_by(Runner.name, Runner.id)).all():
        postings = [each for each in postings_of(session, runner.id) if agent_id in (None, each.agent_id)]
        if postings or not agent_id:
            views.append(runner_view(session, runner, postings))
    return Page(items=views, next_cursor=None)


def runner_view(session: Session, runner: Runner, postings: list[Posting]) -> RunnerView:
    return RunnerView(
        id=runner.id,
        name=runner.name,
        online=runner.is_online(session.now),
        seen_at=runner.seen_at,
        offline_at=runner.seen_at + OFFLINE_AFTER,
        max_parallel=runner.max_parallel,
        agents=[_posting_view(session, each) for each in postings],
    )


def _posting_view(session: Session, posting: Posting) -> PostingView:
    queue = Queue.of(session, posting)
    launches = select(Launch.run_key).filter_by(runner_id=posting.runner_id, name=posting.name, ended_at=None)
    running = launches.join(Run, Run.id == Launch.run_key).where(Run.status == "running").order_by(Launch.run_key)
    titles = {run.run_key: run.task for run in session.execute(running.add_columns(Run.task))}
    may_start = queue.message_is_accepted() & ~queue.message_is_in_a_loop()
    elsewhere = select(Task).where(IN_QUEUE, Task.assignee == f"agent:{posting.agent_id}")
    served = exists().where(Posting.agent_id == posting.agent_id, Posting.project == Task.project)
    # A message or answer is acknowledged only when the run that has it closes.
    in_hand = select(Launch.subject_id).filter_by(agent_id=posting.agent_id, ended_at=None)
    in_hand = in_hand.where(Launch.subject_id.is_not(None))
    parts: list[tuple[Any, Select[Any], str, Any]] = [
        ("task", queue.tasks().where(queue.task_is_accepted()), "title", None),
        ("answer", queue.answers().where(Ask.id.not_in(in_hand)), "question", None),
        ("message", queue.messages().where(may_start, Message.id.not_in(in_hand)), "text", None),
        ("task", queue.tasks().where(~queue.task_is_accepted()), "title", "approval"),
        ("message", queue.messages().where(~may_start, _is_still_asked(posting)), "text", "approval"),
        ("task", elsewhere.where(~served).order_by(Task.place), "title", "other_project"),
    ]
    items = [Queued(reason="run_now", id=None, title="Run now")] if posting.run_now_at else []
    if posting.next_at and posting.next_at <= session.now and not queue.agent.paused:
        items.append(Queued(reason="schedule", id=None, title="Its scheduled run"))
    queued = len(items)
    for reason, rows, text, waits_for in parts:
        queued += session.scalar(select(func.count()).select_from(rows.order_by(None).subquery())) or 0
        for row in session.scalars(rows.limit(_LISTED - len(items))):
            items.append(Queued(reason=reason, id=row.id, title=short_title(getattr(row, text)), waits_for=waits_for))
    is_held = posting.held_until is not None and posting.held_until > session.now
    return PostingView(
        agent_id=posting.agent_id,
        kind=posting.kind,
        project=posting.project,
        accept_from=posting.accept_from,
        paused=queue.agent.paused or queue.agent.archived,
        over_budget=is_over_budget(session, posting.project),
        next_at=posting.next_at,
        held_for=posting.held_for if is_held else None,
        held_until=posting.held_until if is_held else None,
        running=list(titles),
        run_titles=titles,
        unheld_limits=unheld_limits(session, posting, queue.agent, posting.project),
        queue=items,
        queued=queued,
    )


def _is_still_asked(posting: Posting) -> ColumnElement[bool]:
    about_it = (InboxItem.subject_id == Message.id, InboxItem.agent_id == posting.agent_id)
    return ~exists().where(*about_it, InboxItem.resolution == "reject")


def work_of_run(session: Session, run_key: str) -> RunWork | None:
    if (launch := session.get(Launch, run_key)) is None:
        return None
    runner = session.get(Runner, launch.runner_id)
    return RunWork(
        run_key=launch.run_key,
        agent_id=launch.agent_id,
        runner=runner.name if runner else None,
        session_id=launch.session_id,
        branch=Branch.model_construct(**launch.branch) if launch.branch else None,
    )


def work_of_task(session: Session, task_id: str) -> RunWork | None:
    """Of the last run that left a session or a branch."""
    left = select(Launch.run_key).filter_by(thread=task_id)
    left = left.where(Launch.session_id.is_not(None) | Launch.branch.is_not(None))
    run_key = session.scalar(left.order_by(Launch.run_key.desc()).limit(1))
    return work_of_run(session, run_key) if run_key else None


def finished_threads(session: Session, by: Principal, threads: list[str]) -> list[str]:
    """Those that no run is expected to resume."""
    tasks = select(Task.id).where(Task.id.in_(threads), Task.status.not_in(["done", "cancelled"]))
    launches = select(Launch.thread).where(Launch.thread.in_(threads))
    asked = launches.join(Ask, Ask.run_key == Launch.run_key).where(
        Ask.acknowledged_at.is_(None), Ask.task_id.is_(None)
    )
    going_on = (tasks.where(by.visible(Task.project)), launches.where(Launch.ended_at.is_(None)), asked)
    return sorted(set(threads).difference(*(session.scalars(each).all() for each in going_on)))
