"""The long waits: a caller's for its call, and a Mac's for work. Neither holds a thread or a connection."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import TypeVar

from sqlalchemy import bindparam, select

from app.access.models import Key
from app.agents.models import Agent
from app.core.arguments.slugs import OWNER
from app.core.principal import AgentPrincipal, Principal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.macs import service
from app.macs.ending import call_topic
from app.macs.models import Mac, MacCall
from app.macs.queue import reading_order
from app.macs.views import readable_call
from app.messages.models import Delivery, Message
from mac_protocol import wire
from mac_protocol.plans import Risk

T = TypeVar("T")

# A signal can be lost, as when Postgres drops the connection that listens.
_LOOK_EVERY_SECONDS = 5
_MARK_SEEN_EVERY = timedelta(seconds=15)
_MOST_ORDERS = 4

_REVOKED = select(Key.revoked_at).where(Key.id == bindparam("key"))
_DUE = (
    select(MacCall.id, MacCall.approved_at.is_not(None), (MacCall.risk == Risk.READ.value) & MacCall.effect.is_(None))
    .where(MacCall.mac_id == bindparam("mac"), MacCall.ended_at.is_(None), MacCall.expires_at > bindparam("now"))
    .where(~MacCall.in_inbox, ~MacCall.stop_requested)
    .order_by(MacCall.approved_at, MacCall.created_at)
)
_CUT_SHORT = select(MacCall.id).where(
    MacCall.id.in_(bindparam("ids", expanding=True)), MacCall.stop_requested | (MacCall.status == "expired")
)
_PAUSED = select(Agent.paused).where(Agent.id == bindparam("mac")).scalar_subquery()
_NEWEST_MESSAGE = (
    select(Message.id)
    .join(Delivery)
    .where(Delivery.agent_id == bindparam("mac"), Delivery.acknowledged_at.is_(None), Message.sender == OWNER)
    # So that resuming a paused Mac is news to it.
    .where(~_PAUSED)
    .order_by(Message.sent_at.desc())
    .limit(1)
)
_SIGNALS = select(_NEWEST_MESSAGE.scalar_subquery(), _PAUSED)


async def _until(runtime: Runtime, topic: str, seconds: float, look: Callable[[Session], tuple[T, bool]]) -> T:
    """What `look` gives once it says that it is final, or when the time is up."""
    deadline = time.monotonic() + seconds
    with runtime.bus.watch(topic) as wait:
        while True:
            value, final = await runtime.in_thread(partial(runtime.read, look))
            left = deadline - time.monotonic()
            if final or left <= 0 or runtime.stopping.is_set():
                return value
            await wait(min(left, _LOOK_EVERY_SECONDS))


async def for_call(
    runtime: Runtime,
    by: Principal,
    call_id: str,
    seconds: float,
    view: Callable[[Session, MacCall], T],
    *,
    or_card: bool = False,
) -> T:
    """`or_card` ends the wait when a card appears, which a new call's maker should hear at once."""

    def look(session: Session) -> tuple[T, bool]:
        call = readable_call(session, by, call_id)
        has_card = call.status == "needs_confirmation"
        return view(session, call), bool(call.ended_at) or call.expires_at <= session.now or (or_card and has_card)

    return await _until(runtime, call_topic(call_id), seconds, look)


def signals_of(session: Session, mac: Mac) -> wire.Signals:
    message, paused = session.connection().execute(_SIGNALS, {"mac": mac.agent_id}).one()
    return wire.Signals(stops=mac.stops, browser_closes=mac.browser_closes, message=message, paused=paused)


def _work(session: Session, by: AgentPrincipal, mac: Mac, poll: wire.Poll) -> wire.Work:
    connection = session.connection()
    rows = connection.execute(_DUE, {"mac": mac.agent_id, "now": session.now})
    due = {wire.Step(call_id=call_id, approved=approved): reads for call_id, approved, reads in rows}
    start = [step for step in due if step not in poll.holding]
    reading = [step.call_id for step in start if due[step]][:_MOST_ORDERS]
    # The key was checked when this poll began, which may be a while ago.
    if reading and connection.scalar(_REVOKED, {"key": by.key_id}):
        reading = []
    orders = {each: reading_order(session, mac, readable_call(session, by, each)) for each in reading}
    # A step that is held and no longer due has usually just been reported.
    others = [step.call_id for step in poll.holding if step not in due]
    over = set(connection.scalars(_CUT_SHORT, {"ids": others})) if others else set()
    return wire.Work(
        start=start,
        orders={call_id: order for call_id, order in orders.items() if order},
        stop=[step for step in poll.holding if step.call_id in over],
        signals=signals_of(session, mac),
    )


async def for_work(runtime: Runtime, by: AgentPrincipal, poll: wire.Poll) -> wire.Work:
    """It changes no call, so work that is sent to a Mac just falling asleep is simply sent again."""
    first = True

    def mark_seen(session: Session) -> None:
        mac = service.serving_mac(session, by, poll.instance, hold=True)
        if not mac.online_at(session.now):
            service.announce(session, by, mac, f"{mac.agent_id} is back")
        mac.connected, mac.seen_at = mac.connected or mac.silent_at(session.now), session.now

    def look(session: Session) -> tuple[wire.Work, bool]:
        nonlocal first
        mac = service.serving_mac(session, by, poll.instance)
        # A poll that arrives just after the Mac's goodbye must not bring it back.
        may_be_there = mac.connected or mac.silent_at(session.now)
        if first and may_be_there and session.now - mac.seen_at > _MARK_SEEN_EVERY:
            runtime.write_later(mark_seen)
        first = False
        work = _work(session, by, mac, poll)
        # A Mac that does not say whether it knows of a pause would be told of it without end.
        unsaid = {"paused"} - poll.signals.model_fields_set
        news = work.signals.model_dump(exclude=unsaid) != poll.signals.model_dump(exclude=unsaid)
        return work, bool(work.start or work.stop or news)

    return await _until(runtime, service.topic(by.agent_id or ""), wire.POLL_SECONDS, look)
