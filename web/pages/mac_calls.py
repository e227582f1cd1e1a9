"""Running a Mac's tool from the dashboard, one call with its results, and the card that a call waits behind."""

from functools import partial
from typing import Any

from fastapi import Response

from app.core.arguments.jsontext import parse_json
from app.core.errors import Conflict, NotFound
from app.core.principal import Principal
from app.core.storage.session import Session
from app.inbox.service import open_items
from app.macs import answers, queue, service, views
from app.macs.ending import CARD
from app.macs.routes import call_as_owner, image_response
from app.macs.schemas import OwnerCall, ToolView
from mac_protocol.content import spelled_out
from web.pages.mac import path_of, render_for
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()

# Most calls end within this, and the call's page follows the others live.
_WAIT_SECONDS = 3


def _card(session: Session, by: Principal, call_id: str) -> dict[str, Any]:
    call = views.call_detail(session, views.readable_call(session, by, call_id))
    return {"call": call, "spelled_out": spelled_out}


def _tool(visit: Visit, mac_id: str, name: str) -> ToolView:
    with visit.runtime.database.read() as session:
        tools = views.mac_detail(session, service.get_mac(session, mac_id)).tools
    if tool := next((tool for tool in tools if tool.name == name), None):
        return tool
    raise NotFound(f"{mac_id} has no tool {name[:200]!r}.")


def _typed_arguments(visit: Visit, tool: ToolView) -> dict[str, Any]:
    """The Mac turns text into numbers and truth values. An empty field is left out, unless it is required."""
    arguments: dict[str, Any] = {}
    for name, schema in tool.input_schema.get("properties", {}).items():
        typed = visit.form.get(f"argument.{name}", "")
        if typed or name in tool.input_schema.get("required", ()):
            rows = [row.strip() for row in typed.splitlines() if row.strip()]
            arguments[name] = rows if schema.get("type") == "array" else typed
    return arguments


@router.get("/mac/{mac_id}/tools/{name}")
def tool_form(visit: CurrentVisit, mac_id: str, name: str) -> Response:
    tool = _tool(visit, mac_id, name)
    with visit.runtime.database.read() as session:
        return render_for(visit, session, service.get_mac(session, mac_id), "mac/run.html", tool=tool)


@router.post("/mac/{mac_id}/tools/{name}")
async def run_tool(visit: CurrentVisit, mac_id: str, name: str) -> Response:
    """From the tool's form, or from a result's button, which sends its arguments as JSON."""
    tool = await visit.runtime.in_thread(partial(_tool, visit, mac_id, name))
    given = visit.form.get("arguments")
    arguments = parse_json(given) if given else _typed_arguments(visit, tool)
    wanted = OwnerCall.parse({"name": name, "arguments": arguments, "wait_seconds": _WAIT_SECONDS})
    call = await call_as_owner(visit.runtime, visit.owner, mac_id, wanted)
    if call.status == "refused":
        raise Conflict(call.text)
    if given and call.status == "succeeded":
        return visit.back(call.text.partition("\n")[0])
    return visit.redirect(f"{path_of(call.mac)}/calls/{call.id}")


@router.get("/mac/{mac_id}/calls/{call_id}")
def show_call(visit: CurrentVisit, mac_id: str, call_id: str) -> Response:
    with visit.runtime.database.read() as session:
        values = _card(session, visit.owner, call_id)
        mac, items = service.get_mac(session, values["call"].mac), open_items(session, call_id, CARD)
        return render_for(visit, session, mac, "mac/call.html", item_id=items[0].id if items else None, **values)


@router.post("/mac/{mac_id}/calls/{call_id}/stop")
def stop_call(visit: CurrentVisit, mac_id: str, call_id: str) -> Response:
    with visit.runtime.database.write() as session:
        answers.stop(session, visit.owner, queue.hold(session, call_id))
    return visit.back("Stopped the call")


@router.get("/mac/{mac_id}/calls/{call_id}/images/{number}")
def call_image(visit: CurrentVisit, mac_id: str, call_id: str, number: int) -> Response:
    with visit.runtime.database.read() as session:
        return image_response(views.call_image(session, views.readable_call(session, visit.owner, call_id), number))
