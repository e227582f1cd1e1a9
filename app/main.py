"""Assembles the server."""

from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from importlib import import_module
from importlib.metadata import version
from types import ModuleType
from typing import Any

from app.core import late_models  # noqa: F401

# isort: split
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.access.routing import API
from app.access.tool_routes import describe_arguments, tool_router
from app.background import running_in_background
from app.core.home import hold_home
from app.core.http.errors import Problem, answer_errors_as_problems
from app.core.http.guard import Guard
from app.core.http.late_route import add_routes
from app.core.http.observing import Observed
from app.core.http.public_path import PublicPath
from app.core.late_imports import import_late
from app.core.migrate import migrate
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.times import Clock, system_clock
from app.features import FEATURES, TOOLS, WIRING
from app.oauth.cross_origin import CrossOrigin
from mcp_server.http import McpEndpoint

_DASHBOARD = "web.site"
_FOR_PROGRAMS = (f"{API}/", "/mcp", "/healthz", "/readyz")
_TOOL_ROUTES = tool_router(TOOLS.values())


@contextmanager
def open_runtime(settings: Settings, clock: Clock = system_clock) -> Iterator[Runtime]:
    """A runtime on a migrated database, with the home folder held."""
    with hold_home(settings), closing(Runtime(settings, clock, WIRING)) as runtime:
        migrate(runtime)
        yield runtime


def create_app(runtime: Runtime, *, background: bool = True, late_dashboard: bool = False) -> FastAPI:
    """With `late_dashboard`, the first request that may be a browser's loads the dashboard."""
    mcp, prefix = McpEndpoint(), runtime.settings.public_path

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        with ExitStack() as stack:
            if background:
                stack.enter_context(running_in_background(runtime))
            async with mcp.running():
                yield

    app = _Orbit(
        title="Orbit",
        version=version("orbit"),
        summary="Shared memory and supervisor for your AI agents",
        # The built-in pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        servers=[{"url": prefix}] if prefix else None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    # Given to FastAPI, it would be wrapped in a search for lifespan dependencies, which builds every route.
    app.router.lifespan_context = lifespan
    app.state.runtime = runtime
    app.add_middleware(CrossOrigin)
    app.add_middleware(Guard, settings=runtime.settings)
    answer_errors_as_problems(app)
    app.router.routes += mcp.routes()
    add_routes(app, [_TOOL_ROUTES, *(router for feature in FEATURES for router in feature.routers)])
    if prefix or not late_dashboard:
        app.add_dashboard(import_module(_DASHBOARD))
    if prefix:
        paths = (route.path for route in iter_route_contexts(app.routes))
        app.add_middleware(PublicPath, prefix=prefix, first_segments={path.split("/")[1] for path in paths if path})
    return app


class _Orbit(FastAPI):
    _has_dashboard = False

    def add_dashboard(self, site: ModuleType) -> None:
        if not self._has_dashboard:
            site.mount_dashboard(self)
            # Starlette builds it again, with the dashboard's pages for errors.
            self.middleware_stack, self._has_dashboard = None, True

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._has_dashboard and scope["type"] == "http":
            wants_page = "text/html" in Headers(scope=scope).get("accept", "")
            if wants_page or not scope["path"].startswith(_FOR_PROGRAMS):
                self.add_dashboard(await import_late(_DASHBOARD))
        await super().__call__(scope, receive, send)

    def build_middleware_stack(self) -> ASGIApp:
        # Outside the rest, so that the answer to an unexpected error has a request id and is counted too.
        return Observed(super().build_middleware_stack())

    def openapi(self) -> dict[str, Any]:
        description = super().openapi()
        describe_arguments(description, TOOLS.values())
        components = description.setdefault("components", {})
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        components.setdefault("schemas", {})["Problem"] = Problem.model_json_schema()
        return description
