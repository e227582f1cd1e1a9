"""Orbit's part in a request made at the Mac: its run, the owner's decisions and switches, and the receipts."""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from mac_agent.assistant.receipts import Receipts
from mac_agent.assistant.request import Reply
from mac_agent.assistant.runs import Run, guidance
from mac_agent.calls import Mac
from mac_protocol import errors
from mac_protocol.grants import Policy
from orbit_client import Orbit, OrbitError, Refused
from orbit_client.private_files import replacing

_PATIENCE_SECONDS = 5
PAUSED_IN_ORBIT = "This Mac is paused in Orbit. Resume it on its agent page in the dashboard, and ask again."


class Reporting:
    def __init__(self, mac: Mac) -> None:
        self._mac = mac
        self._last_grant = mac.settings.state / "switches"
        self._opening = threading.Lock()
        self._orbit: Orbit | None = None
        self._run: Run | None = None
        self.problem = ""  # why there is no run

    def open(self) -> dict[str, Any]:
        """Arguments for the `Request`. A tool that was switched off stays off while Orbit is away."""
        found = {}
        with self._opening:
            try:
                url, key = self._mac.settings.orbit_url, self._mac.settings.orbit_key
                self._orbit = Orbit(url, key, timeout=_PATIENCE_SECONDS, retry_seconds=0)
                self._fetch_switches(self._orbit)
                run = Run(self._orbit.call)
                if (context := run.beat("context"))["paused"]:
                    raise errors.Refused(PAUSED_IN_ORBIT)
                self._run, found = run, guidance(context)
            except (OrbitError, OSError) as error:
                self.problem = str(error)
        return found | {"grant": self._switches()}

    def check_still_allowed(self, tool: str) -> None:
        """A card can wait for a day, and meanwhile the owner may pause the Mac or switch its tool off."""
        if self._orbit and self._run:
            with suppress(OrbitError, OSError):
                self._fetch_switches(self._orbit)
                if self._run.beat("none")["paused"]:
                    raise errors.Refused(f"Not run. {PAUSED_IN_ORBIT}")
        if (grant := self._switches()) and tool in Policy.of_key(grant, None).tools_off:
            raise errors.Refused(f"Not run. The owner has switched {tool} off on the dashboard's Mac page.")

    def _fetch_switches(self, orbit: Orbit) -> None:
        with suppress(Refused):  # A Mac that has never connected has no switches.
            grant = orbit.api.json("GET", "/mac/grant")
            self._mac.settings.kept.make_folder()
            with replacing(self._last_grant) as file:
                file.write(grant.encode())

    def _switches(self) -> str:
        return self._last_grant.read_text(encoding="utf-8") if self._last_grant.exists() else ""

    def kept_alive(self, stop: threading.Event) -> AbstractContextManager[None]:
        return self._run.kept_alive(stop) if self._run else nullcontext()

    def close(self, reply: Reply) -> None:
        """The answer matters more than its record. Receipts that cannot go now go with a later request."""
        with self._opening, self._orbit or nullcontext() as orbit:
            if orbit and self._run:
                self._run.replies.append(reply)
                with suppress(OrbitError):
                    self._run.close()
                    Receipts(self._mac).deliver(lambda receipt: orbit.api.json("POST", "/mac/receipts", body=receipt))
