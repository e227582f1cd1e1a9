"""What becomes of a call that its Mac has taken: a card and then the queue again, an outcome, or a stop."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from app.core.principal import Owner, Principal
from app.core.storage.session import Session
from app.inbox.service import NewItem, open_item
from app.macs import service
from app.macs.ending import CARD, call_topic, end
from app.macs.models import Mac, MacCall
from app.macs.queue import is_for_the_mac
from mac_protocol import wire
from mac_protocol.outcomes import Outcome

CARD_FOR = APPROVED_FOR = timedelta(days=1)
STOPPED = Outcome(status="declined", code="stopped", exit_code=4, text="This call was stopped. Nothing was changed.")


def report(session: Session, by: Principal, call: MacCall, sent: wire.Report) -> None:
    if isinstance(sent.result, Outcome):
        # What the Mac knows replaces the server's guess.
        guessed = call.status == "unknown" and call.outcome is not None and call.outcome["code"] == "silent"
        if guessed or is_for_the_mac(call, sent.approved):
            end(session, by, call, sent.result)
    elif call.status != "needs_confirmation" and is_for_the_mac(call, sent.approved):
        _wait_for_owner(session, by, call, sent.result)


def _wait_for_owner(session: Session, by: Principal, call: MacCall, waiting: wire.Waiting) -> None:
    call.effect, call.risk = waiting.effect.model_dump(mode="json"), waiting.effect.risk.value
    if call.stop_requested:
        end(session, by, call, STOPPED)
        return
    call.status, call.expires_at = "needs_confirmation", session.now + CARD_FOR
    call.card, call.in_inbox = (asdict(waiting.card), True) if waiting.card else (None, False)
    session.signal(call_topic(call.id))
    if call.card:
        # The title is what a notice carries, so it holds nothing of the card.
        asks = f"{call.agent_id} asks" if call.key_id else "The assistant asks" if call.own else "You ask"
        title = f"{asks} to run {call.name} ({call.risk}) on {call.mac_id}"
        detail = {"mac": call.mac_id, "tool": call.name, "class": call.risk, "card": call.card}
        open_item(
            session,
            by,
            NewItem(CARD, call.id, title, agent_id=call.agent_id if call.key_id else call.mac_id, detail=detail),
        )


def approve(session: Session, call: MacCall, edits: dict[str, Any]) -> None:
    call.status, call.edits, call.in_inbox = "queued", edits, False
    call.approved_at, call.expires_at = session.now, session.now + APPROVED_FOR
    session.signal(service.topic(call.mac_id))


def stop(session: Session, by: Principal, call: MacCall) -> None:
    """A call that is running is ended by the Mac, which alone knows how far it got."""
    if call.ended_at is None:
        call.stop_requested = True
        session.signal(service.topic(call.mac_id))
        if call.status != "running":
            end(session, by, call, STOPPED)


def stop_everything(session: Session, owner: Owner, mac: Mac) -> int:
    calls = select(MacCall).where(MacCall.mac_id == mac.agent_id, MacCall.ended_at.is_(None))
    stopped = session.scalars(calls.order_by(MacCall.id).with_for_update()).all()
    for call in stopped:
        stop(session, owner, call)
    mac.stops += 1
    service.show_view(session, mac, None)
    service.announce(session, owner, mac, f"Stopped {mac.agent_id}")
    return len(stopped)
