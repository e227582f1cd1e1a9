"""The routes that `orbit-mac run` uses."""

from typing import Annotated

from fastapi import Query
from sqlalchemy import select

from app.access.routing import CurrentKey, CurrentRuntime, MacRoute, api_router
from app.agents.service import hold_or_create, identify
from app.core.arguments.fields import Slug
from app.core.storage.session import Session
from app.macs import answers, queue, receipts, service, views, waiting
from app.macs.models import MacCall
from app.macs.schemas import WaitQuery
from mac_protocol import wire
from mac_protocol.outcomes import Outcome
from mac_protocol.receipts import Receipt

router = api_router(MacRoute, "mac relay")


@router.get("/mac/check", status_code=204)
def check_mac_key(runtime: CurrentRuntime, by: CurrentKey, agent_id: Slug | None = None) -> None:
    """Refuses a key that cannot serve as this Mac, before anything is declared with it."""
    runtime.read(identify, by, agent_id, hold=False)


@router.post("/mac/hello")
def mac_hello(runtime: CurrentRuntime, by: CurrentKey, hello: wire.Hello) -> wire.Signals:
    with runtime.database.write() as session:
        mac = service.greet(session, by, hold_or_create(session, by, None)[1], hello)
        own = (MacCall.mac_id == mac.agent_id, MacCall.agent_id == mac.agent_id, MacCall.key_id.is_(None))
        # The request behind an assistant's card ended with the earlier process.
        for call in session.scalars(
            select(MacCall).where(*own, MacCall.status == "needs_confirmation").with_for_update()
        ):
            answers.stop(session, by, call)
        return waiting.signals_of(session, mac)


@router.post("/mac/bye", status_code=204)
def mac_bye(runtime: CurrentRuntime, by: CurrentKey, sent: wire.FromMac) -> None:
    with runtime.database.write() as session:
        mac = service.serving_mac(session, by, sent.instance, hold=True)
        mac.connected, mac.seen_at = False, session.now
        service.show_view(session, mac, None)
        service.announce(session, by, mac, f"{mac.agent_id} is disconnected")


@router.post("/mac/permissions", status_code=204)
def report_mac_permissions(runtime: CurrentRuntime, by: CurrentKey, sent: wire.Permissions) -> None:
    with runtime.database.write() as session:
        mac = service.serving_mac(session, by, sent.instance, hold=True)
        if (permissions := {each.name: each.model_dump() for each in sent.permissions}) != mac.permissions:
            mac.permissions = permissions
            service.announce(session, by, mac, f"{mac.agent_id} reported its permissions")


@router.post("/mac/view", status_code=204)
def report_browser_view(runtime: CurrentRuntime, by: CurrentKey, sent: wire.Viewing) -> None:
    with runtime.database.write() as session:
        mac = service.serving_mac(session, by, sent.instance, hold=True)
        if mac.viewed_at and not sent.view:
            service.announce(session, by, mac, f"The browser of {mac.agent_id} closed")
        service.show_view(session, mac, sent.view)


@router.post("/mac/poll")
async def poll_for_mac_work(runtime: CurrentRuntime, by: CurrentKey, poll: wire.Poll) -> wire.Work:
    return await waiting.for_work(runtime, by, poll)


@router.post("/mac/calls/{call_id}/claim")
async def claim_mac_call(runtime: CurrentRuntime, by: CurrentKey, call_id: str, sent: wire.Claim) -> wire.Order | None:
    def claim(session: Session) -> wire.Order | None:
        mac = service.serving_mac(session, by, sent.instance)
        return queue.claim(session, by, mac, queue.hold(session, call_id, mac.agent_id), sent.approved)

    return await runtime.in_transaction(claim)


@router.post("/mac/calls/{call_id}/report", status_code=204)
async def report_mac_call(runtime: CurrentRuntime, by: CurrentKey, call_id: str, sent: wire.Report) -> None:
    """Any process of that Mac may report, so that one which was replaced can still say what it did."""
    await runtime.in_transaction(
        lambda session: answers.report(session, by, queue.hold(session, call_id, by.agent_id), sent)
    )


@router.post("/mac/calls", status_code=204)
def submit_assistant_call(runtime: CurrentRuntime, by: CurrentKey, sent: wire.OwnCall) -> None:
    with runtime.database.write() as session:
        mac = service.serving_mac(session, by, sent.instance)
        if session.get(MacCall, sent.call_id) is None:
            queue.submit(session, by, mac, queue.Asker(mac.agent_id), sent.name, sent.arguments, sent.call_id)


@router.get("/mac/grant")
def get_assistant_grant(runtime: CurrentRuntime, by: CurrentKey) -> str:
    """The Mac page's switches as a grant, for the calls that do not pass through Orbit. Empty if none is off."""
    return runtime.read(lambda session: service.grant_for_order(service.own_mac(session, by), None))


@router.post("/mac/receipts", status_code=204)
def file_assistant_receipt(runtime: CurrentRuntime, by: CurrentKey, sent: Receipt) -> None:
    with runtime.database.write() as session:
        receipts.file_receipt(session, by, service.own_mac(session, by, hold=True), sent)


@router.get("/mac/calls/{call_id}/outcome")
async def wait_for_assistant_call(
    runtime: CurrentRuntime, by: CurrentKey, call_id: str, query: Annotated[WaitQuery, Query()]
) -> Outcome | None:
    return await waiting.for_call(runtime, by, call_id, query.wait_seconds, views.outcome_with_effect)


@router.post("/mac/calls/{call_id}/withdraw", status_code=204)
def withdraw_assistant_call(runtime: CurrentRuntime, by: CurrentKey, call_id: str) -> None:
    with runtime.database.write() as session:
        answers.stop(session, by, queue.hold(session, call_id, by.agent_id))
