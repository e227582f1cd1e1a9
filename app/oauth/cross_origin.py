"""CORS, for MCP clients that run in a browser."""

from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

# Not /oauth/authorize or the consent page: a browser goes to those, and no script may read them.
_PATHS = ("/mcp", "/mcp/", "/oauth/register", "/oauth/token", "/oauth/revoke")


class CrossOrigin:
    """Stands behind `Guard`, which has refused every Origin that is not allowed. No cookie counts on these paths."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._shared = CORSMiddleware(
            app,
            allow_origin_regex=".*",
            allow_methods=("GET", "POST", "DELETE"),
            allow_headers=("*",),
            allow_private_network=True,
            expose_headers=("WWW-Authenticate", "Retry-After"),
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        is_shared = path in _PATHS or path.startswith("/.well-known/")
        await (self._shared if is_shared else self._app)(scope, receive, send)
