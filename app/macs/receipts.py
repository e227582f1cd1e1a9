"""Calls that the assistant made and finished at the Mac itself, perhaps while Orbit was away."""

from app.core.principal import Principal
from app.core.storage.session import Session
from app.macs.ending import end
from app.macs.models import Mac, MacCall
from mac_protocol.outcomes import Outcome
from mac_protocol.receipts import Receipt

_NO_CONTENT = "You asked the assistant at the Mac, so this call's content stayed there."


def file_receipt(session: Session, by: Principal, mac: Mac, receipt: Receipt) -> None:
    """The caller holds the Mac's row, so a receipt that comes twice is filed once."""
    if session.get(MacCall, receipt.call_id) is not None:
        return
    offer = mac.offers.get(receipt.name)
    call = MacCall(
        id=receipt.call_id,
        mac_id=mac.agent_id,
        agent_id=mac.agent_id,
        name=receipt.name if offer else "unknown_tool",
        risk=offer["risk"] if offer else None,
        status=receipt.status,
        arguments={},
        created_at=min(receipt.at, session.now),
        expires_at=session.now,
    )
    session.add(call)
    outcome = Outcome(status=receipt.status, text=_NO_CONTENT, effect=receipt.effect, disclosed=receipt.disclosed)
    end(session, by, call, outcome)
