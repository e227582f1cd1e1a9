"""Waking an agent by calling its `wake_url`."""

from typing import Any

from sqlalchemy import Select, select

from app.agents.models import Agent
from app.agents.service import get_agent
from app.asks.answers import undelivered
from app.asks.models import Ask
from app.core.arguments.warnings import warn
from app.core.errors import Conflict
from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import MessageSent, WakeFailed, WakeRequested, publish
from app.inbox.problems import raise_problem
from app.inbox.service import NewItem
from app.messages.models import Delivery, Message
from app.notifications.jobs import GIVE_UP_WAKING_AFTER
from app.notifications.models import Notice
from app.notifications.outbox import queue
from app.notifications.payloads import Wake
from app.notifications.schemas import NoticeView
from app.runners.schemas import RunRequested
from app.runners.starting import request_run
from app.supervision.hops import MOST_HOPS, Cause, hops_of
from app.tasks.models import Task
from app.tasks.ready import IN_QUEUE


def run_now(session: Session, owner: Owner, agent_id: str) -> NoticeView | RunRequested:
    if requested := request_run(session, owner, agent_id):
        return requested
    agent = get_agent(session, agent_id)
    if agent.wake_url is None:
        raise Conflict(f"{agent.id} has no wake_url and is in no runner.toml, so Orbit cannot start it.")
    if agent.paused:
        raise Conflict(f"{agent.id} is paused. Resume it first.")
    if agent.archived:
        raise Conflict(f"{agent.id} is archived. Restore it first.")
    publish(session, WakeRequested(owner, f"Asked {agent.id} to run now", agent_id=agent.id))
    return NoticeView.model_validate(
        _wake(session, agent, None, dict(Wake(agent_id=agent.id, reason="run_now", hops=0)))
    )


def wake_recipients(session: Session, sent: MessageSent) -> None:
    recipients = sent.recipients
    wakeable = select(Agent).where(
        Agent.id.in_(recipients), Agent.wake_url.is_not(None), ~Agent.paused, ~Agent.archived
    )
    if not (recipients and (agents := session.scalars(wakeable).all())):
        return
    message = session.get_one(Message, sent.subject_id)
    hops = hops_of(session, Cause(message.sender, message.run_key, message.reply_to))
    for agent in agents:
        wake = wake_unless_waking(
            session, agent, message.id, dict(Wake(agent_id=agent.id, reason="message", hops=hops))
        )
        if wake and hops > MOST_HOPS:
            # The problem is the sender's, whose row this call holds.
            stop_loop(session, wake, message.sender, message.sender, {"message_id": message.id})


def wake_unless_waking(session: Session, agent: Agent, subject_id: str, payload: dict[str, Any]) -> Notice | None:
    """A call that has not left yet will bring this work too. One that is failing may be given up too soon for it."""
    unsent = select(Notice).filter_by(agent_id=agent.id, type="wake", state="pending", sending_until=None)
    if waiting := session.scalar(unsent.where(Notice.created_at > session.now - GIVE_UP_WAKING_AFTER / 3).limit(1)):
        waiting.payload = waiting.payload | {"hops": min(payload["hops"], waiting.payload["hops"])}
        return None
    return _wake(session, agent, subject_id, payload)


def waking_tasks(agent: Agent) -> Select[Task]:
    return select(Task).where(IN_QUEUE, Task.assignee == f"agent:{agent.id}", Task.hops <= MOST_HOPS)


def check_wake(session: Session, wake: Notice) -> str | None:
    agent = get_agent(session, str(wake.agent_id))
    if agent.paused or agent.archived:
        return f"{agent.id} was {'paused' if agent.paused else 'archived'}."
    if agent.wake_url is None:
        return f"{agent.id} has no wake URL any more."
    wake.url, wake.payload = agent.wake_url, wake.payload | {"agent_id": agent.id}
    if wake.payload["reason"] != "run_now":
        return None if _work_waits(session, agent, wake) else f"No {wake.payload['reason']} waits any more."
    if wake.attempts and not _work_waits(session, agent, wake):
        # A workflow that answers only when it is done was started by the attempt that timed out.
        if agent.last_run_at and agent.last_run_at > wake.created_at:
            return f"{agent.id} has begun a run since."
        if session.now - wake.next_attempt_at > GIVE_UP_WAKING_AFTER:
            return "Orbit was away until it was too late for Run now."
    return None


def report_failed_wake(session: Session, failed: WakeFailed) -> None:
    agent = get_agent(session, str(failed.agent_id), hold=True)
    title = f"{agent.id} could not be woken. {failed.text}"
    raise_problem(session, NewItem("failed_wake", agent.id, title, agent_id=agent.id, project=agent.project))


def _message_waits(session: Session, agent: Agent, wake: Notice) -> bool:
    """One that no run has been given, from this wake's time on."""
    untaken = select(Message.id).join(Delivery).filter_by(agent_id=agent.id, acknowledged_at=None, deliveries=0)
    return session.scalar(untaken.where(Message.sent_at >= wake.created_at).limit(1)) is not None


def _answer_waits(session: Session, agent: Agent) -> bool:
    return session.scalar(undelivered(agent.id).with_only_columns(Ask.id).limit(1)) is not None


def _work_waits(session: Session, agent: Agent, wake: Notice) -> bool:
    """A wake stands for all that arrived before it left. One for a task is made to name a task that is still ready."""
    tasks, for_task = waking_tasks(agent), wake.payload["reason"] == "task"
    since = tasks if for_task else tasks.where(Task.ready_at >= wake.created_at)
    task = session.scalar(since.order_by(Task.id != wake.subject_id, Task.place).limit(1))
    if task and for_task:
        wake.payload = wake.payload | {"task_id": task.id, "project": task.project}
    return task is not None or _message_waits(session, agent, wake) or _answer_waits(session, agent)


def _wake(session: Session, agent: Agent, subject_id: str | None, payload: dict[str, Any]) -> Notice:
    what = "an answer" if payload["reason"] == "answer" else f"a {payload['reason']}"
    title = f"Wake {agent.id}: " + (f"{what} waits" if subject_id else "run now")
    return queue(
        session, agent_id=agent.id, url=agent.wake_url, type="wake", subject_id=subject_id, title=title, payload=payload
    )


def stop_loop(session: Session, wake: Notice, agent_id: str, cause: str, detail: dict[str, str]) -> None:
    """The problem is raised about `agent_id`."""
    wake.state, what = "withheld", wake.payload["reason"]
    wake.last_error = f"Agents have woken each other {MOST_HOPS} times in a row. The {what} waits for the next run."
    warn(f"{wake.agent_id} was not woken. {wake.last_error} The owner has been told.")
    title = f"Stopped a loop: {cause} would have woken {wake.agent_id} after {MOST_HOPS} wakes in a row"
    item = NewItem("wake_loop", agent_id, title, agent_id=agent_id, detail={"recipient": wake.agent_id, **detail})
    raise_problem(session, item)
