"""MCP over Streamable HTTP. It keeps no session, so any server process can answer any request."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.access.routing import AgentRoute, check_query, check_role, principal_of, runtime_of
from app.core.arguments.jsontext import clean, parse_json, read_body
from app.core.errors import OrbitError, Unauthorized
from app.core.http.errors import problem_response
from app.core.late_imports import import_late


class McpEndpoint:
    """The first call loads the SDK, which would add a third to the time that a start takes."""

    def routes(self) -> list[Route]:
        """Both spellings are routes of their own, since many clients do not follow a redirect."""
        return [Route("/mcp", self), Route("/mcp/", self)]

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        self._wanted = asyncio.Event()
        self._sdk: asyncio.Future[ASGIApp] = asyncio.get_running_loop().create_future()
        task = asyncio.create_task(self._run_sdk())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def _run_sdk(self) -> None:
        """In a task of its own, since the manager must end in the task that began it."""
        await self._wanted.wait()
        try:
            manager = (await import_late("mcp_server.server")).build_manager()
        except Exception as error:
            self._sdk.set_exception(error)
            return
        async with manager.run():
            self._sdk.set_result(manager.handle_request)
            await asyncio.Future()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            request.state.by = await principal_of(request)
            check_role(request.state.by, AgentRoute.roles)
            check_query(request, {})
            body = await _envelope(request) if request.method == "POST" else b""
        except OrbitError as error:
            response = problem_response(error)
            if isinstance(error, Unauthorized):
                metadata = f"{runtime_of(request).settings.base_url}/.well-known/oauth-protected-resource/mcp"
                response.headers["WWW-Authenticate"] = f'Bearer resource_metadata="{metadata}"'
            await response(scope, receive, send)
            return

        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        headers = [header for header in scope["headers"] if header[0] not in (b"content-length", b"content-type")]
        scope["headers"] = [*headers, (b"content-type", b"application/json")]
        self._wanted.set()
        # Shielded, or one caller who leaves would cancel it for all.
        handle = await asyncio.shield(self._sdk)
        await handle(scope, replay, send)


async def _envelope(request: Request) -> bytes:
    """The message without a call's arguments, which go to the tool as they were sent.

    The SDK's parser would refuse half an emoji or deep nesting as a protocol error. Kept from it, the arguments are
    forgiven or refused exactly as on REST.
    """
    message: Any = parse_json(body := await read_body(request))
    if isinstance(message, dict) and message.get("method") == "tools/call" and isinstance(message.get("params"), dict):
        request.state.arguments = message["params"].pop("arguments", None) or {}
        request.state.size = len(body)
    return json.dumps(clean(message)).encode()
