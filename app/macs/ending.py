"""How a call ends: its outcome, and in the same transaction its event, receipt and messages."""

from sqlalchemy import insert

from app.agents.service import get_agent
from app.core.principal import ORBIT, Principal
from app.core.storage.session import Session
from app.entries.drafts import Draft
from app.entries.filing import file_entry
from app.entries.schemas import Filing
from app.events import Logged, publish
from app.inbox.service import replace_items
from app.macs.models import Disclosure, MacCall
from app.messages.delivery import address_of
from app.messages.schemas import MAX_MESSAGE_CHARS, MessageCreate
from app.messages.sending import send_message
from app.projects.service import GENERAL, ensure_project
from app.runs.acting import Actor
from app.runs.models import Run
from mac_protocol.outcomes import EXPIRED, Outcome
from mac_protocol.plans import Risk

CARD = "mac_call"
MAX_WAIT_SECONDS = 120
SILENT = Outcome(
    status="unknown",
    code="silent",
    exit_code=1,
    text="The Mac went silent during this call. The change may or may not have happened. Check before asking again.",
)
_DISCLOSE = insert(Disclosure)
_NOT_TAKEN = EXPIRED.model_copy(update={"text": "The Mac did not answer in time. Nothing was changed."})


def call_topic(call_id: str) -> str:
    return f"mac-call:{call_id}"


def may_have_acted(call: MacCall) -> bool:
    """A draft acts at once. Anything else only after its card, which is when a call first has an effect."""
    return call.status == "running" and (call.risk == Risk.DRAFT or call.effect is not None)


def expiry_of(call: MacCall) -> Outcome:
    if may_have_acted(call):
        return SILENT
    return EXPIRED if call.status == "needs_confirmation" else _NOT_TAKEN


def end(session: Session, by: Principal, call: MacCall, outcome: Outcome) -> None:
    if call.in_inbox:
        call.in_inbox = False
        replace_items(session, call.id, [CARD])
    if outcome.effect:
        call.effect, call.risk = outcome.effect.model_dump(mode="json"), outcome.effect.risk.value
    call.status, call.ended_at = outcome.status, session.now
    call.outcome = outcome.model_dump(mode="json", exclude={"effect", "for_owner"})
    for kind, count in outcome.disclosed.items():
        told = {"mac_id": call.mac_id, "agent_id": call.agent_id, "kind": kind, "count": count}
        session.connection().execute(_DISCLOSE, told | {"created_at": session.now})
    session.signal(call_topic(call.id))
    # This line is all that events and receipts hold: no content, and no target.
    summary = f"{call.name} ({call.risk or 'no class'}): {call.status}, call {call.id}"
    level = "warning" if call.status in ("failed", "unknown") else "info"
    publish(session, Logged(by, summary, agent_id=call.mac_id, level=level))
    if call.status in ("succeeded", "unknown") and call.risk and Risk(call.risk).needs_card:
        receipt = Filing(title=f"Mac receipt: {summary}", content=summary, kind="note", tags=["mac-receipt"])
        file_entry(session, _the_mac(session, call), Draft.of(receipt), review=False)
    for start in range(0, len(outcome.for_owner), MAX_MESSAGE_CHARS):
        if (part := outcome.for_owner[start : start + MAX_MESSAGE_CHARS]).strip():
            send_message(session, _the_mac(session, call), MessageCreate(text=part, needs_reply=not start))
    if call.key_id and _caller_has_left(session, call):
        late = MessageCreate(text=f"Mac call {call.id}: {call.status}", to=address_of(call.agent_id))
        send_message(session, _the_mac(session, call), late)


def _the_mac(session: Session, call: MacCall) -> Actor:
    """Orbit files receipts and sends messages under the Mac's name, whoever ended the call."""
    agent = get_agent(session, call.mac_id)
    return Actor(agent.id, ensure_project(session, ORBIT, agent.project or GENERAL), ORBIT, agent)


def _caller_has_left(session: Session, call: MacCall) -> bool:
    if session.now == call.created_at:
        return False
    if run := call.run_key and session.get(Run, call.run_key):
        return run.status_at(session.now) != "running"
    return (session.now - call.created_at).total_seconds() > MAX_WAIT_SECONDS
