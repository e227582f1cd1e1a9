from typing import Annotated

from fastapi import Query, Response

from app.access.routing import AgentRoute, CurrentKey, CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.arguments.slugs import OWNER
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.paging import Page
from app.core.storage.session import Session
from app.macs import answers, queue, service, views, waiting
from app.macs.schemas import (
    CallDetail,
    CallQuery,
    CallView,
    Disclosed,
    MacDetail,
    MacUpdate,
    MacView,
    OwnerCall,
    Stopped,
    WaitQuery,
)

router = api_router(OwnerRoute, "macs")
callers_router = api_router(AgentRoute, "macs")


def image_response(image: tuple[bytes, str]) -> Response:
    return Response(image[0], media_type=image[1], headers={"Cache-Control": "no-store"})


async def call_as_owner(runtime: Runtime, owner: Owner, mac_id: str, wanted: OwnerCall) -> CallDetail:
    def submit(session: Session) -> str:
        mac = service.get_mac(session, mac_id)
        return queue.submit(session, owner, mac, queue.Asker(OWNER), wanted.name, wanted.arguments).id

    call_id = await runtime.in_transaction(submit)
    return await waiting.for_call(runtime, owner, call_id, wanted.wait_seconds, views.call_detail, or_card=True)


@router.get("/macs")
def list_macs(runtime: CurrentRuntime) -> Page[MacView]:
    with runtime.database.read() as session:
        return Page(items=[views.mac_view(session, mac) for mac in service.all_macs(session)])


@router.get("/macs/{mac_id}")
def get_mac(runtime: CurrentRuntime, mac_id: str) -> MacDetail:
    with runtime.database.read() as session:
        return views.mac_detail(session, service.get_mac(session, mac_id))


@router.patch("/macs/{mac_id}")
def update_mac(runtime: CurrentRuntime, owner: CurrentOwner, mac_id: str, wanted: MacUpdate) -> MacView:
    with runtime.database.write() as session:
        mac = service.get_mac(session, mac_id, hold=True)
        service.switch_tools(session, owner, mac, wanted.tools_off)
        return views.mac_view(session, mac)


@router.post("/macs/{mac_id}/stop")
def stop_mac(runtime: CurrentRuntime, owner: CurrentOwner, mac_id: str) -> Stopped:
    """Ends every waiting and running call, stops the assistant and closes the browser."""
    with runtime.database.write() as session:
        return Stopped(calls=answers.stop_everything(session, owner, service.get_mac(session, mac_id, hold=True)))


@router.get("/macs/{mac_id}/disclosures")
def list_disclosures(runtime: CurrentRuntime, mac_id: str) -> Page[Disclosed]:
    """What each agent was given in the last 30 days, by kind."""
    with runtime.database.read() as session:
        return Page(items=views.disclosures(session, service.get_mac(session, mac_id)))


@router.get("/macs/{mac_id}/browser")
def get_browser_view(runtime: CurrentRuntime, mac_id: str) -> Response:
    with runtime.database.read() as session:
        return image_response(views.browser_image(service.get_mac(session, mac_id)))


@router.delete("/macs/{mac_id}/browser")
def close_browser(runtime: CurrentRuntime, owner: CurrentOwner, mac_id: str) -> MacView:
    with runtime.database.write() as session:
        mac = service.get_mac(session, mac_id, hold=True)
        service.close_browser(session, owner, mac)
        return views.mac_view(session, mac)


@router.get("/macs/{mac_id}/calls")
def list_mac_calls(runtime: CurrentRuntime, mac_id: str, query: Annotated[CallQuery, Query()]) -> Page[CallView]:
    with runtime.database.read() as session:
        return views.list_calls(session, service.get_mac(session, mac_id), query)


@router.post("/macs/{mac_id}/calls", status_code=201)
async def create_mac_call(runtime: CurrentRuntime, owner: CurrentOwner, mac_id: str, wanted: OwnerCall) -> CallDetail:
    return await call_as_owner(runtime, owner, mac_id, wanted)


@router.get("/mac-calls/{call_id}")
async def get_mac_call(
    runtime: CurrentRuntime, owner: CurrentOwner, call_id: str, query: Annotated[WaitQuery, Query()]
) -> CallDetail:
    return await waiting.for_call(runtime, owner, call_id, query.wait_seconds, views.call_detail)


@router.post("/mac-calls/{call_id}/stop")
def stop_mac_call(runtime: CurrentRuntime, owner: CurrentOwner, call_id: str) -> CallView:
    with runtime.database.write() as session:
        call = queue.hold(session, call_id)
        answers.stop(session, owner, call)
        return views.call_view(session, call)


@callers_router.get("/mac-calls/{call_id}/images/{number}")
def get_mac_call_image(runtime: CurrentRuntime, by: CurrentKey, call_id: str, number: int) -> Response:
    with runtime.database.read() as session:
        return image_response(views.call_image(session, views.readable_call(session, by, call_id), number))
