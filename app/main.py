"""Assembles the server."""

from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from importlib.metadata import version
from typing import Any

from app.core import late_models  # noqa: F401

# isort: split
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.types import ASGIApp

from app.access.tool_routes import describe_arguments, tool_router
from app.background import running_in_background
from app.core.home import hold_home
from app.core.http.errors import Problem, answer_errors_as_problems
from app.core.http.guard import Guard
from app.core.http.late_route import add_routes
from app.core.http.observing import Observed
from app.core.http.public_path import PublicPath
from app.core.migrate import migrate
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.times import Clock, system_clock
from app.features import FEATURES, TOOLS, WIRING
from app.oauth.cross_origin import CrossOrigin
from mcp_server.http import McpEndpoint
from web.site import mount_dashboard

_TOOL_ROUTES = tool_router(TOOLS.values())


@contextmanager
def open_runtime(settings: Settings, clock: Clock = system_clock) -> Iterator[Runtime]:
    """A runtime on a migrated database, with the home folder held."""
    with hold_home(settings), closing(Runtime(settings, clock, WIRING)) as runtime:
        migrate(runtime)
        yield runtime


def create_app(runtime: Runtime, *, background: bool = True) -> FastAPI:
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
        lifespan=lifespan,
        # The built-in pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        servers=[{"url": prefix}] if prefix else None,
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.runtime = runtime
    app.add_middleware(CrossOrigin)
    app.add_middleware(Guard, settings=runtime.settings)
    answer_errors_as_problems(app)
    app.router.routes += mcp.routes()
    add_routes(app, [_TOOL_ROUTES, *(router for feature in FEATURES for router in feature.routers)])
    mount_dashboard(app)
    if prefix:
        paths = (route.path for route in iter_route_contexts(app.routes))
        app.add_middleware(PublicPath, prefix=prefix, first_segments={path.split("/")[1] for path in paths if path})
    return app


class _Orbit(FastAPI):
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
