"""Checks on every request, whatever its route."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from app.core.errors import Forbidden
from app.core.http.errors import problem_response
from app.core.settings import Settings


def _host_name(address: str) -> str | None:
    try:
        return urlsplit(address).hostname
    except ValueError:
        return None


class Guard:
    """Refuses a foreign Host or Origin, so that a web page cannot reach a local Orbit by DNS rebinding."""

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._names = settings.host_names

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            if refusal := self._refusal(Headers(scope=scope)):
                await problem_response(Forbidden(refusal))(scope, receive, send)
                return
            # Postgres refuses NUL in text, even in a comparison.
            scope["path"] = scope["path"].replace("\x00", "\ufffd")
            scope["query_string"] = scope["query_string"].replace(b"%00", b"%EF%BF%BD")
        await self._app(scope, receive, send)

    def _refusal(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if _host_name(f"//{host}") not in self._names:
            return f"Orbit does not answer to the Host {host[:100]!r}. Add the name to ORBIT_ALLOWED_HOSTS."
        if origin is not None and _host_name(origin) not in self._names:
            return f"Orbit takes no calls from the Origin {origin[:100]!r}. Add its host to ORBIT_ALLOWED_HOSTS."
        return None
