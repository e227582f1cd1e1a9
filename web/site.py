"""Adding the dashboard to the server."""

import importlib
import pkgutil
from functools import partial
from http import HTTPStatus

from fastapi import APIRouter, FastAPI, Request, Response
from starlette.exceptions import HTTPException

from app.access.routing import API
from app.core.errors import NotFound
from web import assets, pages
from web.rendering import templates
from web.routing import finished, recognise, refusal
from web.visit import Visit


def mount_dashboard(app: FastAPI) -> None:
    app.state.templates = templates()
    for router in (assets.router, *page_routers()):
        app.include_router(router)
    _show_browsers_a_page_for_unknown_addresses(app)


def page_routers() -> list[APIRouter]:
    names = (f"{pages.__name__}.{module.name}" for module in pkgutil.iter_modules(pages.__path__))
    members = (member for name in names for member in vars(importlib.import_module(name)).values())
    return list({id(member): member for member in members if isinstance(member, APIRouter)}.values())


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
