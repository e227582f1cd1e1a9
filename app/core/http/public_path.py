"""Serving Orbit under a path, such as https://example.com/orbit. Routes and pages are written as if it had none."""

from collections.abc import Collection
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_SERVER = "/.well-known/oauth-authorization-server"
_RESOURCE = "/.well-known/oauth-protected-resource"


class PublicPath:
    """Takes the path off a request, unless the proxy has, and puts it on a redirect."""

    def __init__(self, app: ASGIApp, prefix: str, first_segments: Collection[str]) -> None:
        self._app, self._prefix = app, prefix
        # Under /agents, nobody could tell whether the proxy has taken the path off /agents/tasks. It must.
        self._may_come_with_prefix = prefix.split("/")[1] not in first_segments
        self._discovery = {
            # RFC 8414 and RFC 9728 put the path last.
            f"{_SERVER}{prefix}": _SERVER,
            f"{_RESOURCE}{prefix}": _RESOURCE,
            f"{_RESOURCE}{prefix}/mcp": f"{_RESOURCE}/mcp",
            # MCP clients try this one last. It alone gets through a proxy that passes on nothing but the path.
            "/.well-known/openid-configuration": _SERVER,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if self._may_come_with_prefix and (scope["raw_path"] + b"/").startswith(f"{self._prefix}/".encode()):
            scope["path"] = scope["path"][len(self._prefix) :] or "/"
            scope["raw_path"] = scope["raw_path"][len(self._prefix) :] or b"/"
        scope["path"] = self._discovery.get(scope["path"], scope["path"])

        async def send_with_prefix(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                location = headers.get("location", "")
                if message["status"] == HTTPStatus.TEMPORARY_REDIRECT:
                    # The router's answer to a trailing slash, which is a whole address.
                    location = urlsplit(location)._replace(scheme="", netloc="").geturl()
                if location.startswith("/"):
                    headers["location"] = self._prefix + location
            await send(message)

        await self._app(scope, receive, send_with_prefix)
