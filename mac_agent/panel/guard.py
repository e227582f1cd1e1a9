"""Who may use the panel: the page that was opened with a link from the control socket, and nothing else.

- The link holds a ticket after the #, which a browser puts in no request, log or Referer. It works once, so the copy
  in the browser's history is worth nothing.
- The page trades it for a token, which it keeps in sessionStorage and sends as a header. That storage belongs to one
  port, whereas a cookie would go to every port of 127.0.0.1, whichever user listens there.
- The Host must be this address, which a name that was rebound to 127.0.0.1 is not.
"""

import hashlib
import secrets
import time

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

TICKET_SECONDS = 120
MAX_BODY_BYTES = 4 * 2**20
SESSION_PATH = "/api/session"
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def _digest(secret: str) -> bytes:
    """Looked up in place of the secret, so that the time it takes tells nothing."""
    return hashlib.sha256(secret.encode()).digest()


class Keys:
    def __init__(self) -> None:
        self._tickets: dict[bytes, float] = {}
        self._tokens: set[bytes] = set()

    def new_ticket(self) -> str:
        self._tickets[_digest(ticket := secrets.token_urlsafe(32))] = time.time() + TICKET_SECONDS
        return ticket

    def trade(self, ticket: str) -> str | None:
        if self._tickets.pop(_digest(ticket), 0) < time.time():
            return None
        self._tokens.add(_digest(token := secrets.token_urlsafe(32)))
        return token

    def opens(self, token: str) -> bool:
        return _digest(token) in self._tokens


class Guard:
    def __init__(self, app: ASGIApp, host: str, keys: Keys) -> None:
        self._app, self._host, self._keys = app, host, keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._instead(scope["path"], Headers(scope=scope)) or self._app)(scope, receive, send_with_headers)

    def _instead(self, path: str, headers: Headers) -> JSONResponse | None:
        origin, secret = f"http://{self._host}", headers.get("authorization", "").removeprefix("Bearer ")
        if headers.get("host") != self._host or headers.get("origin", origin) != origin:
            return _refusal(403, "The panel answers only its own page.")
        if path == "/" or path.startswith("/static/"):
            return None
        if headers.get("sec-fetch-site", "same-origin") != "same-origin":
            return _refusal(403, "The panel answers only its own page.")
        if path == SESSION_PATH and (token := self._keys.trade(secret)):
            return JSONResponse({"token": token})
        if not self._keys.opens(secret):
            return _refusal(401, "This link was used or has expired. Run `orbit-mac panel` for a new one.")
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            return _refusal(413, f"The panel takes at most {MAX_BODY_BYTES // 2**20} MB at once.")
        return None


def _refusal(status: int, text: str) -> JSONResponse:
    return JSONResponse({"error": text}, status)
