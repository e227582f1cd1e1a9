"""Orbit as its owner sees it. The Mac's own key can neither read the Inbox nor answer in it, so this takes an owner
key, which only the owner's own acts in the panel use. No tool and no model is ever given it."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mac_agent.settings import Settings
from mac_protocol.errors import MacError
from orbit_client import NotConfigured, Orbit, OrbitError, Refused

MOST_ITEMS = 100
_TIMEOUT_SECONDS = 5
_FRESH_SECONDS = 4
NO_KEY = "This Mac has no owner key of Orbit. Set ORBIT_MAC_OWNER_KEY, and start orbit-mac again."
AWAY = "Orbit does not answer."


def owner_key(settings: Settings) -> str:
    """The key of a server on this Mac is sent to that server only."""
    if settings.variables.owner_key:
        return settings.variables.owner_key
    home = Path(settings.env.get("ORBIT_HOME") or settings.home / ".orbit").expanduser()
    with suppress(OSError, ValueError, OrbitError):
        if _plain((home / "server.url").read_text()) == _plain(settings.orbit_url):
            return (home / "owner.key").read_text().strip()
    return ""


def _plain(url: str) -> str:
    return url.strip().rstrip("/").replace("//localhost:", "//127.0.0.1:")


class Inbox:
    def __init__(self, settings: Settings, changed: Callable[[], None]) -> None:
        self._settings, self._changed = settings, changed
        self._orbit: Orbit | None = None
        self._connecting, self._reading = threading.Lock(), threading.Lock()
        self._read_at = -float("inf")
        self.items: list[dict[str, Any]] | None = None  # what needs action; None while that is not known
        self.problem = ""

    def send(self, method: str, path: str, body: dict[str, Any] | None = None, **query: Any) -> Any:
        """Not through `Api.json`, which logs Orbit's warnings. They may quote what the owner typed."""
        sent = {"content": json.dumps(body).encode(), "headers": {"Content-Type": "application/json"}} if body else {}
        try:
            with self._connected().api.stream(method, path, query=query, **sent) as response:
                return json.loads(response.read())
        except Refused as error:
            if error.status in (401, 403):
                raise MacError("Orbit does not accept this Mac's owner key. Check ORBIT_MAC_OWNER_KEY.") from None
            raise MacError(error.detail) from None
        except NotConfigured as error:
            raise MacError(str(error)) from None
        except (OrbitError, ValueError):
            raise MacError(AWAY) from None

    def refresh(self, *, force: bool = False) -> None:
        with self._reading:
            if not force and time.monotonic() - self._read_at < _FRESH_SECONDS:
                return
            before = self.items, self.problem
            try:
                page = self.send("GET", "/inbox", group="needs_action", limit=MOST_ITEMS)
                self.items, self.problem = page["items"], ""
            except MacError as error:
                self.items, self.problem = None, str(error)
            self._read_at = time.monotonic()
        if (self.items, self.problem) != before:
            self._changed()

    def close(self) -> None:
        if self._orbit:
            self._orbit.close()

    def _connected(self) -> Orbit:
        """The server may be set up, moved or given a new key while the agent runs."""
        if not (key := owner_key(self._settings)):
            raise MacError(NO_KEY)
        url = self._settings.orbit_url.rstrip("/")
        with self._connecting:
            if self._orbit is None or (self._orbit.api.url, self._orbit.api.key) != (url, key):
                self.close()
                self._orbit = Orbit(url, key, timeout=_TIMEOUT_SECONDS, retry_seconds=0)
            return self._orbit
