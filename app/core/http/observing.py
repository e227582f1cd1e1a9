"""A request's id, its log line and its metrics. They name the route's pattern, as a path can hold a secret."""

import logging
import re
import secrets
import time

from prometheus_client import Counter, Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.core.logs import request_id

log = logging.getLogger("app.requests")

REQUESTS = Counter("orbit_requests", "Requests answered", ["route", "status"])
SECONDS = Histogram(
    "orbit_request_seconds",
    "Time until the answer began",
    ["route"],
    buckets=(0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30),
)
TOOL_CALLS = Counter("orbit_tool_calls", "Tool calls over REST and MCP", ["tool", "outcome"])

_GIVEN_ID = re.compile(rb"[\w.:-]{1,64}")
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})


class Observed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        given = next((value for name, value in scope["headers"] if name == b"x-request-id"), b"")
        this_id = given.decode() if _GIVEN_ID.fullmatch(given) else secrets.token_hex(8)
        request_id.set(this_id)
        began = time.perf_counter()

        async def send_observed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", this_id.encode())]
                _record(scope, message["status"], time.perf_counter() - began)
            await send(message)

        await self._app(scope, receive, send_observed)


def _record(scope: Scope, status: int, seconds: float) -> None:
    matched = scope["method"] in _METHODS and getattr(scope.get("route"), "path", None)
    route = f"{scope['method']} {matched}" if matched else "other"
    REQUESTS.labels(route, status).inc()
    SECONDS.labels(route).observe(seconds)
    if log.isEnabledFor(logging.INFO):
        by = scope.get("state", {}).get("by")
        fields = {"route": route, "status": status, "ms": round(seconds * 1000, 1), "key_id": by and by.key_id}
        log.info("request", extra={"fields": fields})
