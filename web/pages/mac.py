"""The Mac page: receipts, disclosures, permissions, the browser's view, and the switches of the tools."""

from itertools import groupby
from typing import Any
from urllib.parse import quote

from fastapi import Response

from app.agents.service import get_agent
from app.core.storage.session import Session
from app.macs import answers, service, views
from app.macs.models import Mac
from app.macs.routes import image_response
from app.macs.schemas import CallQuery
from web.formats import counted
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()


def path_of(mac_id: str) -> str:
    return f"/mac/{quote(mac_id, safe='')}"


def render_for(visit: Visit, session: Session, mac: Mac, template: str, **values: Any) -> Response:
    return visit.render(
        template,
        mac=views.mac_detail(session, mac),
        here=path_of(mac.agent_id),
        paused=get_agent(session, mac.agent_id).paused,
        macs=[each.agent_id for each in service.all_macs(session)],
        **values,
    )


@router.get("/mac")
def first_mac(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        macs = service.all_macs(session)
        return _overview(visit, session, macs[0]) if macs else visit.render("mac/none.html")


@router.get("/mac/{mac_id}")
def mac_overview(visit: CurrentVisit, mac_id: str) -> Response:
    with visit.runtime.database.read() as session:
        return _overview(visit, session, service.get_mac(session, mac_id))


def _overview(visit: Visit, session: Session, mac: Mac) -> Response:
    calls = views.list_calls(session, mac, visit.from_query(CallQuery))
    view = mac.view if mac.viewed_at else None
    return render_for(
        visit, session, mac, "mac/overview.html", calls=calls, disclosed=views.disclosures(session, mac), view=view
    )


@router.get("/mac/{mac_id}/tools")
def mac_tools(visit: CurrentVisit, mac_id: str) -> Response:
    with visit.runtime.database.read() as session:
        mac = service.get_mac(session, mac_id)
        areas = [
            (area, list(tools)) for area, tools in groupby(views.mac_detail(session, mac).tools, lambda tool: tool.area)
        ]
        return render_for(visit, session, mac, "mac/tools.html", areas=areas)


@router.post("/mac/{mac_id}/tools/{name}/switch")
def switch_tool(visit: CurrentVisit, mac_id: str, name: str) -> Response:
    on = visit.form.get("on") == "true"
    with visit.runtime.database.write() as session:
        mac = service.get_mac(session, mac_id, hold=True)
        service.switch_tools(
            session, visit.owner, mac, [each for each in mac.tools_off if each != name] + [name] * (not on)
        )
    return visit.back(f"Switched {name} {'on' if on else 'off'}")


@router.post("/mac/{mac_id}/stop")
def stop_everything(visit: CurrentVisit, mac_id: str) -> Response:
    with visit.runtime.database.write() as session:
        stopped = answers.stop_everything(session, visit.owner, service.get_mac(session, mac_id, hold=True))
    return visit.back(f"Stopped {counted(stopped, 'call')}, the assistant and the browser")


@router.get("/mac/{mac_id}/browser")
def browser_view(visit: CurrentVisit, mac_id: str) -> Response:
    with visit.runtime.database.read() as session:
        return image_response(views.browser_image(service.get_mac(session, mac_id)))


@router.post("/mac/{mac_id}/browser/close")
def close_browser(visit: CurrentVisit, mac_id: str) -> Response:
    with visit.runtime.database.write() as session:
        service.close_browser(session, visit.owner, service.get_mac(session, mac_id, hold=True))
    return visit.back("Closed the browser")
