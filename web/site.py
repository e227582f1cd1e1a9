"""Adding the dashboard to the server."""

from functools import partial
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from app.access.routing import API
from app.core.errors import NotFound
from app.core.http.late_route import add_routes
from web import assets
from web.link_refusals import show_browsers_a_page_for_dead_links
from web.pages import (
    activity,
    agent_state,
    agents,
    asks,
    briefing,
    consent,
    costs,
    decisions,
    entries,
    files,
    inbox,
    live,
    mac,
    mac_calls,
    names,
    notifications,
    pings,
    runners,
    runs,
    settings,
    sign_in,
    table_changes,
    tables,
    task_changes,
    tasks,
    vault,
    why,
)
from web.rendering import templates
from web.routing import finished, recognise, refusal
from web.visit import Visit

PAGE_ROUTERS = [
    activity.router,
    agents.router,
    asks.link_router,
    asks.router,
    agent_state.router,
    briefing.router,
    consent.router,
    costs.router,
    decisions.router,
    entries.router,
    files.router,
    inbox.router,
    live.router,
    mac.router,
    mac_calls.router,
    names.router,
    notifications.router,
    runners.router,
    pings.router,
    runs.router,
    settings.router,
    sign_in.open_router,
    sign_in.router,
    table_changes.router,
    tables.router,
    task_changes.router,
    tasks.router,
    vault.router,
    why.router,
]


def mount_dashboard(app: FastAPI) -> None:
    app.state.templates = templates
    add_routes(app, [assets.router, *PAGE_ROUTERS])
    _show_browsers_a_page_for_unknown_addresses(app)
    show_browsers_a_page_for_dead_links(app)


def _show_browsers_a_page_for_unknown_addresses(app: FastAPI) -> None:
    as_problem = app.exception_handlers[HTTPException]

    @app.exception_handler(HTTPException)
    async def no_page(request: Request, error: HTTPException) -> Response:
        wants_page = "text/html" in request.headers.get("accept", "") and not request.url.path.startswith(API)
        if not (wants_page and error.status_code == HTTPStatus.NOT_FOUND):
            problem: Response = await as_problem(request, error)  # type: ignore[misc]
            return problem
        visit = Visit(request)
        await visit.runtime.in_thread(partial(recognise, visit))
        return finished(visit, refusal(visit, NotFound("There is no page at this address.")))
