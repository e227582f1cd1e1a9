"""A person who follows a dead link to a file gets a page. Programs get the problem document."""

from fastapi import FastAPI, Request, Response

from app.access.routing import API
from app.core.errors import OrbitError
from web.routing import finished
from web.visit import Visit

_LINKS = ("/share/", f"{API}/downloads/")


def show_browsers_a_page_for_dead_links(app: FastAPI) -> None:
    as_problem = app.exception_handlers[OrbitError]

    @app.exception_handler(OrbitError)
    async def refused(request: Request, error: OrbitError) -> Response:
        if not (request.url.path.startswith(_LINKS) and "text/html" in request.headers.get("accept", "")):
            problem: Response = await as_problem(request, error)  # type: ignore[misc]
            return problem
        visit = Visit(request)
        return finished(visit, visit.render("files/dead_link.html", error.status, error=error))
