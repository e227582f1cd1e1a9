"""Giving a runner its next run: the run, its token and the claim on its task are made in one transaction."""

from sqlalchemy import select

from app.access.service import create_run_token
from app.agents.service import get_agent
from app.asks.models import Ask
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.errors import Conflict
from app.core.principal import ORBIT, AgentPrincipal, Owner
from app.core.storage.session import Session
from app.events import WakeRequested, publish
from app.messages.models import Message
from app.projects.service import is_over_budget
from app.runners.limits import ADVICE, why_not_started
from app.runners.models import TOPIC, Cause, Launch, Posting, Runner
from app.runners.queue import Next, Queue, cause_of
from app.runners.registry import calling_runner, plan_next, postings_for, postings_of
from app.runners.schemas import Offering, RunRequested, Start, Started
from app.runs.acting import Actor, as_owner
from app.runs.lifecycle import open_run
from app.tasks.claiming import claim_task
from app.tasks.models import Task
from app.tasks.ready import PUT_OFF
from app.tasks.schemas import TaskUpdate
from app.tasks.store import hold_tasks
from app.tasks.updating import update_task
from app.tasks.views import task_detail

_ABOUT = {"message": "A message", "answer": "An answer", "schedule": "A scheduled run", "run_now": "Run now"}


def posting_with_work(session: Session, offering: Offering) -> Posting | None:
    """The agent that has waited longest goes first, so that one long queue does not hold up the others."""
    free = [Queue.of(session, each) for each in postings_of(session, offering.runner_id) if each.name in offering.free]
    free.sort(key=lambda queue: queue.agent.last_run_at or queue.agent.created_at)
    return next((queue.posting for queue in free if queue.next()), None)


def start_next(session: Session, by: AgentPrincipal, offering: Offering) -> Started:
    calling_runner(session, by, offering)
    if (posting := posting_with_work(session, offering)) is None:
        return Started(start=None)
    agent = get_agent(session, posting.agent_id, hold=True)
    # Under these locks no other runner starts the same, and no note slips in between the check and the claim.
    hold_tasks(session)
    session.expire_all()
    if (cause := Queue(session, posting, agent).next()) is None:
        return Started(start=None)
    task = session.get_one(Task, cause.subject_id) if cause.reason == "task" else None
    about = excerpt(task.title, MAX_TITLE_CHARS) if task else _ABOUT[cause.reason]
    run = open_run(session, ORBIT, agent, posting.project, None, about, posting.surface)
    token, as_agent = create_run_token(session, run.id, agent.id, posting.project)
    launch = Launch(
        run_key=run.id,
        runner_id=posting.runner_id,
        agent_id=agent.id,
        name=posting.name,
        reason=cause.reason,
        subject_id=cause.subject_id,
        thread=_thread_of(session, cause) or run.id,
        hops=_hops_of(session, cause, agent.id),
        max_usd=posting.max_usd,
    )
    session.add(launch)
    session.flush()
    if task:
        claim_task(session, Actor(agent.id, posting.project, as_agent, agent, run), task.id)
        session.refresh(task)
    elif cause.subject_id:
        cause_of(session, cause.subject_id, agent.id).starts += 1
    for each in postings_for(session, agent.id):
        if cause.reason == "run_now":
            each.run_now_at = None
        elif cause.reason == "schedule" and each.schedule == posting.schedule:
            plan_next(session, each, agent)
    start = Start(
        run_id=run.id,
        token=token,
        name=posting.name,
        agent_id=agent.id,
        project=posting.project,
        reason=cause.reason,
        thread=launch.thread,
        lease_seconds=agent.timeout_seconds,
        task=task_detail(session, as_agent, task) if task else None,
    )
    return Started(start=start)


def _thread_of(session: Session, cause: Next) -> str | None:
    if cause.reason == "answer":
        asked_in = select(Launch.thread).join(Ask, Ask.run_key == Launch.run_key)
        return session.scalar(asked_in.where(Ask.id == cause.subject_id))
    return cause.subject_id if cause.reason == "task" else None


def _hops_of(session: Session, cause: Next, agent_id: str) -> int:
    if cause.reason != "message":
        return 0
    known = session.get(Cause, (cause.subject_id, agent_id))
    if known and known.approved_through is not None:
        return 0
    sent_in = select(Launch.hops).join(Message, Message.run_key == Launch.run_key)
    hops = session.scalar(sent_in.where(Message.id == cause.subject_id))
    return 0 if hops is None else hops + 1


def request_run(session: Session, owner: Owner, agent_id: str) -> RunRequested | None:
    """Run now. None if no runner has this agent. It also ends the wait after a usage limit or a lapsed sign-in."""
    agent = get_agent(session, agent_id, hold=True)
    if not (postings := postings_for(session, agent.id)):
        return None
    if agent.paused:
        raise Conflict(f"{agent.id} is paused. Resume it first.")
    if agent.archived:
        raise Conflict(f"{agent.id} is archived. Restore it first.")
    if all(is_over_budget(session, each.project) for each in postings):
        raise Conflict(f"The project {postings[0].project} has spent its monthly budget. Raise that first.")
    if all(causes := [why_not_started(session, each, agent) for each in postings]):
        raise Conflict(f"{causes[0]} {ADVICE}")
    hold_tasks(session)
    tried = select(Launch.subject_id).filter_by(agent_id=agent.id, reason="task")
    holds = [each.held_until for each in postings if each.held_until]
    put_off = session.scalars(select(Task.id).where(PUT_OFF, Task.not_before.in_(holds), Task.id.in_(tried))).all()
    for task_id in put_off:
        update_task(session, as_owner(owner), task_id, TaskUpdate.parse({"not_before": None}))
    for posting in postings:
        posting.held_until = None
        if not put_off:
            posting.run_now_at = session.now
    publish(session, WakeRequested(owner, f"Asked {agent.id} to run now", agent_id=agent.id))
    session.signal(TOPIC)
    runners = (session.get_one(Runner, each.runner_id) for each in postings)
    return RunRequested(agent_id=agent.id, runners=[each.name for each in runners if each.is_online(session.now)])
