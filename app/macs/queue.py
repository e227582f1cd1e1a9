"""Queueing a call, and handing it to its Mac. Every change to a call holds its row."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import bindparam, func, select

from app.access.models import Key
from app.agents.models import Agent
from app.core.arguments.jsontext import compact
from app.core.errors import NotFound, RateLimited, TooLarge
from app.core.ids import new_id
from app.core.principal import Principal
from app.core.storage.session import Session
from app.macs import service
from app.macs.ending import end, expiry_of, may_have_acted
from app.macs.models import Mac, MacCall
from mac_protocol import wire
from mac_protocol.outcomes import Outcome

QUEUED_FOR = timedelta(hours=1)
# Longer than any tool may take. After it the outcome is unknown, until the Mac says otherwise.
ACTING_FOR = timedelta(minutes=10)
MAX_OPEN_CALLS = 100
MAX_ARGUMENT_CHARS = 1_500_000


_HOLD = select(MacCall).where(MacCall.id == bindparam("id")).with_for_update().execution_options(populate_existing=True)
_OPEN_CALLS = select(func.count()).where(
    MacCall.mac_id == bindparam("mac"), MacCall.ended_at.is_(None), MacCall.agent_id == bindparam("agent")
)
_STANDING = select(
    select(func.min(Agent.id))
    .where(Agent.id.in_([bindparam("agent"), bindparam("mac")]), Agent.paused)
    .label("paused"),
    select(Key.revoked_at).where(Key.id == bindparam("key")).label("revoked_at"),
    select(Key.mac_grant).where(Key.id == bindparam("key")).label("mac_grant"),
)


@dataclass(frozen=True)
class Asker:
    agent_id: str
    key_id: str | None = None
    run_key: str | None = None


def no_such_call(call_id: str) -> NotFound:
    return NotFound(f"call_id {call_id[:200]!r} is not a call that this key can read.")


def hold(session: Session, call_id: str, mac_id: str | None = None) -> MacCall:
    call = session.scalar(_HOLD, {"id": call_id})
    if call is None or mac_id not in (None, call.mac_id):
        raise no_such_call(call_id)
    return call


def submit(
    session: Session,
    by: Principal,
    mac: Mac,
    asker: Asker,
    name: str,
    arguments: dict[str, Any],
    call_id: str | None = None,
) -> MacCall:
    if len(compact(arguments)) > MAX_ARGUMENT_CHARS:
        raise TooLarge(f"arguments may be at most {MAX_ARGUMENT_CHARS:,} characters of JSON.")
    waiting = session.connection().execute(_OPEN_CALLS, {"mac": mac.agent_id, "agent": asker.agent_id}).scalar_one()
    if waiting >= MAX_OPEN_CALLS:
        raise RateLimited(f"{MAX_OPEN_CALLS} calls of {asker.agent_id} already wait for this Mac.", retry_after=60)
    known = name in mac.offers
    call = MacCall(
        id=call_id or new_id("mac"),
        mac_id=mac.agent_id,
        # An unknown name is the caller's text, which must not reach events.
        name=name if known else "unknown_tool",
        risk=mac.offers[name]["risk"] if known else None,
        status="queued",
        arguments=arguments,
        created_at=session.now,
        expires_at=session.now + QUEUED_FOR,
        **vars(asker),
    )
    session.add(call)
    if refusal := _standing(session, mac, call, name)[0]:
        end(session, by, call, refusal)
    else:
        session.signal(service.topic(mac.agent_id))
    return call


def _standing(session: Session, mac: Mac, call: MacCall, name: str) -> tuple[Outcome | None, str]:
    """The refusal of a call that may not go on, and its key's grant. Asked anew before each step."""
    who = {"agent": call.agent_id, "mac": mac.agent_id, "key": call.key_id}
    paused, revoked_at, grant = session.connection().execute(_STANDING, who).one()
    reason = (
        (paused and f"The owner has paused {paused}.")
        or (revoked_at and "The key that made this call was revoked.")
        or service.objection(mac, name, grant)
    )
    refusal = Outcome(status="refused", code="refused", exit_code=4, text=reason) if reason else None
    return refusal, service.grant_for_order(mac, grant)


def is_for_the_mac(call: MacCall, approved: bool) -> bool:
    """Whether it is the Mac's turn with this step, which it is not while a card waits in the Inbox."""
    return not (call.ended_at or call.in_inbox) and approved == (call.approved_at is not None)


def claim(session: Session, by: Principal, mac: Mac, call: MacCall, approved: bool) -> wire.Order | None:
    if not is_for_the_mac(call, approved):
        return None
    if call.expires_at <= session.now:
        end(session, by, call, expiry_of(call))
        return None
    resumed = call.status == "running"
    refusal, grant = _standing(session, mac, call, call.name)
    # Refusing a call that may have acted would say that nothing happened. The Mac's journal knows.
    if refusal and not may_have_acted(call):
        end(session, by, call, refusal)
        return None
    call.status = "running"
    if may_have_acted(call):
        call.expires_at = session.now + ACTING_FOR
    return _order(call, grant, resumed=resumed)


def reading_order(session: Session, mac: Mac, call: MacCall) -> wire.Order | None:
    """Reading twice does no harm, so the Mac need not wait for a claim to be written."""
    refusal, grant = _standing(session, mac, call, call.name)
    return None if refusal else _order(call, grant, resumed=False)


def _order(call: MacCall, grant: str, *, resumed: bool) -> wire.Order:
    return wire.Order(
        name=call.name,
        arguments=call.arguments or {},
        caller=call.agent_id,
        run=call.run_key or "",
        grant=grant,
        own=call.own,
        resumed=resumed,
        approved_at=call.approved_at,
        edits=call.edits or {},
    )
