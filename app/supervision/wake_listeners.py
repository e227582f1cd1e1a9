"""Waking an agent by calling its `wake_url`."""

from sqlalchemy import select

from app.agents.models import Agent
from app.agents.service import get_agent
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
from app.supervision.hops import hops_of

# A wake that a woken agent's message causes is one hop further than its own. The chain ends here.
MOST_HOPS = 5


def run_now(session: Session, owner: Owner, agent_id: str) -> NoticeView:
    agent = get_agent(session, agent_id)
    if agent.wake_url is None:
        raise Conflict(f"{agent.id} has no wake_url, so Orbit cannot start it. Set one, such as an n8n webhook.")
    if agent.paused:
        raise Conflict(f"{agent.id} is paused. Resume it first.")
    if agent.archived:
        raise Conflict(f"{agent.id} is archived. Restore it first.")
    publish(session, WakeRequested(owner, f"Asked {agent.id} to run now", agent_id=agent.id))
    return NoticeView.model_validate(_wake(session, agent, None, hops=0))


def wake_recipients(session: Session, sent: MessageSent) -> None:
    recipients = sent.recipients
    wakeable = select(Agent).where(
        Agent.id.in_(recipients), Agent.wake_url.is_not(None), ~Agent.paused, ~Agent.archived
    )
    if not (recipients and (agents := session.scalars(wakeable).all())):
        return
    message = session.get_one(Message, sent.subject_id)
    hops = hops_of(session, message)
    for agent in agents:
        # A call that has not left yet will bring this message too. One that is failing may be given up too soon for it.
        unsent = select(Notice).filter_by(agent_id=agent.id, state="pending", sending_until=None)
        waiting = session.scalar(unsent.where(Notice.created_at > session.now - GIVE_UP_WAKING_AFTER / 3).limit(1))
        if waiting:
            waiting.payload = waiting.payload | {"hops": min(hops, waiting.payload["hops"])}
            continue
        notice = _wake(session, agent, message, hops)
        if hops > MOST_HOPS:
            _stop_loop(session, notice, message)


def check_wake(session: Session, wake: Notice) -> str | None:
    agent = get_agent(session, str(wake.agent_id))
    if agent.paused or agent.archived:
        return f"{agent.id} was {'paused' if agent.paused else 'archived'}."
    if agent.wake_url is None:
        return f"{agent.id} has no wake URL any more."
    wake.url, wake.payload = agent.wake_url, wake.payload | {"agent_id": agent.id}
    if wake.payload["reason"] == "message":
        return None if _message_waits(session, agent, wake) else "No message waits any more."
    if wake.attempts and not _message_waits(session, agent, wake):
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


def _wake(session: Session, agent: Agent, message: Message | None, hops: int) -> Notice:
    return queue(
        session,
        agent_id=agent.id,
        url=agent.wake_url,
        type="wake",
        subject_id=message.id if message else None,
        title=f"Wake {agent.id}: {'a message waits' if message else 'run now'}",
        payload=dict(Wake(agent_id=agent.id, reason="message" if message else "run_now", hops=hops)),
    )


def _stop_loop(session: Session, wake: Notice, message: Message) -> None:
    wake.state = "withheld"
    wake.last_error = f"Agents have woken each other {MOST_HOPS} times in a row. The message waits for the next run."
    warn(f"{wake.agent_id} was not woken. {wake.last_error} The owner has been told.")
    title = f"Stopped a loop: {message.sender} would have woken {wake.agent_id} after {MOST_HOPS} wakes in a row"
    detail = {"recipient": wake.agent_id, "message_id": message.id}
    # The problem is the sender's, whose row this call holds.
    raise_problem(session, NewItem("wake_loop", message.sender, title, agent_id=message.sender, detail=detail))
