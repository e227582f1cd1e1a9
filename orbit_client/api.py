"""Orbit's routes over HTTP, with retries wherever a repeat can do no harm."""

import json
import logging
import random
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

import httpx2

from orbit_client import local_network
from orbit_client.errors import NotConfigured, OrbitError, Paused, Refused, Unreachable

log = logging.getLogger("orbit_client")

LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

PREFIX = "/api/v1"
_TRY_LATER = (429, 503)
_FIRST_WAIT, _LONGEST_WAIT = 0.2, 5.0
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)


def checked_url(url: str) -> str:
    """The server's address, also from the MCP or REST address that people have at hand."""
    try:
        parsed = httpx2.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
            return str(parsed).rstrip("/").removesuffix("/mcp").removesuffix(PREFIX)
    except httpx2.InvalidURL:
        pass
    raise NotConfigured(f"{url!r} is not an address of Orbit. ORBIT_URL looks like http://127.0.0.1:7420.")


class Api:
    """Paths are under `/api/v1`. Keyword arguments are the query of a GET or DELETE, and else the JSON body."""

    def __init__(self, url: str, key: str, *, timeout: float, retry_seconds: float) -> None:
        self.url, self.key = checked_url(url), key.strip()
        if not (self.key and self.key.isascii() and self.key.isprintable()):
            raise NotConfigured("The key is empty or holds characters that no Orbit key has. Copy it again.")
        self.retry_seconds = retry_seconds
        # A proxy from the environment cannot reach this machine's loopback, and must not see the key.
        self.http = httpx2.Client(timeout=timeout, trust_env=httpx2.URL(self.url).host not in LOOPBACK_NAMES)

    def get(self, path: str, /, **query: Any) -> Any:
        return self.json("GET", path, query=query)

    def delete(self, path: str, /, **query: Any) -> Any:
        return self.json("DELETE", path, query=query)

    def post(self, path: str, /, **body: Any) -> Any:
        return self.json("POST", path, body=body)

    def patch(self, path: str, /, **body: Any) -> Any:
        return self.json("PATCH", path, body=body)

    def items(self, path: str, /, **query: Any) -> Iterator[Any]:
        """Every item of a list, fetched a page at a time."""
        while True:
            page = self.get(path, **query)
            yield from page["items"]
            if not page.get("next_cursor"):
                return
            query["cursor"] = page["next_cursor"]

    def json(self, method: str, path: str, *, body: Any = None, **options: Any) -> Any:
        """The decoded answer to a JSON `body`, with its warnings logged. `options` are those of `stream`."""
        if body is not None:
            # Escaping all that is not ASCII could double the size. Only half a surrogate pair needs it.
            options["content"] = json.dumps(body, default=_as_json, ensure_ascii=False).encode(
                errors="backslashreplace"
            )
            options["headers"] = {"Content-Type": "application/json", **options.get("headers", {})}
        response = self._send(method, path, stream=False, **options)
        try:
            answer = response.json() if response.content else None
        except ValueError:
            raise Unreachable(f"What answers at {self.url} is not Orbit. Check ORBIT_URL.") from None
        for warning in answer.get("warnings", ()) if isinstance(answer, dict) else ():
            log.warning("Orbit: %s", warning)
        return answer

    @contextmanager
    def stream(self, method: str, path: str, **options: Any) -> Iterator[httpx2.Response]:
        """A successful response whose body is still to be read.

        The options are `query`, `headers`, `content` (bytes or a file), `timeout`, `retry_seconds`, and `repeatable`,
        which says that the call may be sent again after a lost reply, as a GET always may.
        """
        try:
            with closing(self._send(method, path, stream=True, **options)) as response:
                yield response
        except httpx2.RequestError as error:
            raise self.unreachable(error) from error

    def unreachable(self, error: Exception) -> Unreachable:
        cause = str(error) or type(error).__name__
        advice = local_network.advice(self.url, error)
        return Unreachable(f"Cannot reach Orbit at {self.url} ({cause}). Is `orbit serve` running?{advice}")

    def close(self) -> None:
        self.http.close()

    def _send(
        self,
        method: str,
        path: str,
        *,
        stream: bool,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        content: bytes | Iterable[bytes] | None = None,
        timeout: float | None = None,
        retry_seconds: float | None = None,
        repeatable: bool = False,
    ) -> httpx2.Response:
        request = self.http.build_request(
            method,
            f"{self.url}{PREFIX}{path}",
            params={name: value for name, value in (query or {}).items() if value is not None} or None,
            headers={"Authorization": f"Bearer {self.key}", **(headers or {})},
            content=content,
            timeout=timeout or self.http.timeout,
        )
        repeatable = repeatable or method == "GET"
        # A stream is used up by its first attempt.
        patience = self.retry_seconds if retry_seconds is None else retry_seconds
        deadline = time.monotonic() + (patience if isinstance(content, bytes | None) else 0)
        # Written out, since importing tenacity would make `orbit run` start 5% later.
        backoff = _FIRST_WAIT
        while True:
            wait = backoff * random.uniform(0.5, 1)
            try:
                response = self.http.send(request, stream=stream)
                if response.is_success:
                    return response
                response.read()
                failure = error_of(response)
                turned_away = response.status_code in _TRY_LATER and isinstance(failure, Refused)
                # A proxy that could not reach Orbit does not say whether the call got through.
                again = turned_away or (repeatable and response.status_code in (*_TRY_LATER, 502, 504))
                if (asked := response.headers.get("retry-after", "")).isdecimal():
                    wait = max(wait, int(asked))
            except httpx2.RequestError as error:
                failure, again = self.unreachable(error), repeatable or isinstance(error, _NEVER_SENT)
            if not again or time.monotonic() + wait > deadline:
                raise failure
            time.sleep(wait)
            backoff = min(backoff * 2, _LONGEST_WAIT)


def error_of(response: httpx2.Response) -> OrbitError:
    try:
        problem = response.json()
        if problem["code"] == "agent_paused":
            return Paused(problem["detail"])
        return Refused(response.status_code, problem["code"], problem["detail"])
    except (ValueError, KeyError, TypeError):
        address = response.url.copy_with(raw_path=b"/")
        moved = f" to {response.headers['location']}" if response.has_redirect_location else ""
        return Unreachable(
            f"{address} answered {response.status_code} {response.reason_phrase}{moved}, and not as Orbit does. "
            "Check ORBIT_URL, and any proxy in front of Orbit."
        )


def _as_json(value: object) -> str:
    """Times, decimals, ids and paths go as text."""
    return value.isoformat() if isinstance(value, date) else str(value)
