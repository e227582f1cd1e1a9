"""Macs and calls as they are shown. A call is expired from its deadline on, before the sweep has ended it."""

from base64 import b64decode
from datetime import timedelta

from pydantic import ValidationError
from sqlalchemy import bindparam, false, func, select

from app.core.errors import NotFound
from app.core.principal import AgentPrincipal, Principal
from app.core.storage.paging import Page, paged
from app.core.storage.session import Session
from app.macs.ending import expiry_of
from app.macs.models import WITHOUT_CONTENT, Disclosure, Mac, MacCall
from app.macs.queue import no_such_call
from app.macs.schemas import CallDetail, CallQuery, CallView, Disclosed, MacDetail, MacView, ToolView
from mac_protocol.outcomes import Outcome
from mac_protocol.plans import Risk
from mac_protocol.wire import PermissionReport, Picture

CONTENT_KEPT = timedelta(days=1)
DISCLOSURES_SHOWN = timedelta(days=30)
_FIND_CALL = select(MacCall).where(MacCall.id == bindparam("id"))
_ASK_AGAIN = "Ask again with call_id; do not repeat the call."


def mac_view(session: Session, mac: Mac) -> MacView:
    return MacView(
        id=mac.agent_id,
        online=mac.online_at(session.now),
        browser_viewed_at=mac.viewed_at,
        **{name: getattr(mac, name) for name in ("seen_at", "version", "macos", "confirm", "tools_off")},
    )


def mac_detail(session: Session, mac: Mac) -> MacDetail:
    permissions = {name: PermissionReport(**each) for name, each in mac.permissions.items()}
    tools = [
        ToolView(
            name=name,
            description=mac.manual[name]["description"],
            input_schema=mac.manual[name]["input_schema"],
            switched_off=name in mac.tools_off,
            permissions=[permissions[each] for each in mac.manual[name]["needs"] if each in permissions],
            **offer,
        )
        for name, offer in mac.offers.items()
    ]
    return MacDetail(**dict(mac_view(session, mac)), tools=tools, permissions=list(permissions.values()))


def readable_call(session: Session, by: Principal, call_id: str) -> MacCall:
    """Of all keys, only the one that made a call, its Mac's and the owner's can read it."""
    statement = _FIND_CALL
    if isinstance(by, AgentPrincipal) and by.role != "owner":
        its_mac = MacCall.mac_id == by.agent_id if by.role == "mac" else false()
        statement = statement.where((MacCall.key_id == by.key_id) | its_mac)
    if call := session.scalar(statement, {"id": call_id}):
        return call
    raise no_such_call(call_id)


def _is_erased(session: Session, call: MacCall) -> bool:
    return call.ended_at is not None and session.now - call.ended_at >= CONTENT_KEPT


def outcome_of(session: Session, call: MacCall) -> Outcome | None:
    if call.ended_at is None:
        return expiry_of(call) if call.expires_at <= session.now else None
    if call.outcome is None or _is_erased(session, call):
        return Outcome(status=call.status, text="This call ended more than a day ago, and its content was erased.")
    return Outcome.model_validate(call.outcome)


def outcome_with_effect(session: Session, call: MacCall) -> Outcome | None:
    outcome = outcome_of(session, call)
    return outcome and outcome.model_copy(update={"effect": call_view(session, call).effect})


def progress_text(session: Session, call: MacCall) -> str:
    if call.status == "needs_confirmation":
        return f"A card waits for the owner {'in the Inbox' if call.card else 'on the Mac'}. {_ASK_AGAIN}"
    mac = session.get(Mac, call.mac_id)
    if not (mac and mac.online_at(session.now)):
        return f"The Mac is offline or asleep. The call waits until {call.expires_at:%F %R} UTC. {_ASK_AGAIN}"
    return f"The Mac has not finished yet. {_ASK_AGAIN}"


def call_view(session: Session, call: MacCall) -> CallView:
    overdue = call.ended_at is None and call.expires_at <= session.now
    return CallView(
        mac=call.mac_id,
        status=expiry_of(call).status if overdue else call.status,
        **{
            name: getattr(call, name) for name in ("id", "agent_id", "name", "risk", "effect", "created_at", "ended_at")
        },
    )


def call_detail(session: Session, call: MacCall) -> CallDetail:
    outcome, erased = outcome_of(session, call), _is_erased(session, call)
    return CallDetail(
        **dict(call_view(session, call)),
        **{name: None if erased else getattr(call, name) for name in ("arguments", "card", "edits")},
        text=outcome.text if outcome else progress_text(session, call),
        data=outcome.data if outcome else {},
        items=outcome.items if outcome else [],
        images=len(outcome.images) if outcome else 0,
    )


def list_calls(session: Session, mac: Mac, query: CallQuery) -> Page[CallView]:
    statement = select(MacCall).where(MacCall.mac_id == mac.agent_id).options(*WITHOUT_CONTENT)
    if query.changes_only:
        statement = statement.where(MacCall.risk.in_([risk.value for risk in Risk if risk.needs_card]))
    return paged(session, statement, query, (MacCall.created_at, MacCall.id), lambda call: call_view(session, call))


def disclosures(session: Session, mac: Mac) -> list[Disclosed]:
    recent = (Disclosure.mac_id == mac.agent_id, Disclosure.created_at > session.now - DISCLOSURES_SHOWN)
    sums = select(Disclosure.agent_id, Disclosure.kind, func.sum(Disclosure.count), func.max(Disclosure.created_at))
    by_agent: dict[str, Disclosed] = {}
    grouped = sums.where(*recent).group_by(Disclosure.agent_id, Disclosure.kind).order_by(Disclosure.kind)
    for agent_id, kind, count, last_at in session.execute(grouped):
        row = by_agent.setdefault(agent_id, Disclosed(agent_id=agent_id, kinds={}, last_at=last_at))
        row.kinds[kind], row.last_at = int(count), max(row.last_at, last_at)
    return sorted(by_agent.values(), key=lambda row: row.last_at, reverse=True)


def call_image(session: Session, call: MacCall, number: int) -> tuple[bytes, str]:
    outcome = outcome_of(session, call)
    images = outcome.images if outcome else []
    return _decoded(images[number] if 0 <= number < len(images) else None)


def browser_image(mac: Mac) -> tuple[bytes, str]:
    return _decoded(mac.view and mac.view["picture"])


def _decoded(image: object) -> tuple[bytes, str]:
    try:
        picture = Picture.model_validate(image)
        return b64decode(picture.data), picture.media_type
    except (ValidationError, ValueError):
        raise NotFound("There is no such image, or it has been erased.") from None
