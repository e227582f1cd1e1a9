"""Orbit's part in a request made at the Mac: its run, the owner's decisions and switches, and the receipts."""

import threading
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from mac_agent.assistant.receipts import Receipts
from mac_agent.assistant.request import Reply
from mac_agent.assistant.runs import Run, guidance
from mac_agent.calls import Mac
from orbit_client import Orbit, OrbitError, Refused
from orbit_client.private_files import replacing

_PATIENCE_SECONDS = 5


class Reporting:
    def __init__(self, mac: Mac) -> None:
        self._mac = mac
        self._opening = threading.Lock()
        self._orbit: Orbit | None = None
        self._run: Run | None = None
        self.problem = ""  # why there is no run

    def open(self) -> dict[str, Any]:
        """Arguments for the `Request`. A tool that was switched off stays off while Orbit is away."""
        last_grant, found = self._mac.settings.state / "switches", {}
        with self._opening:
            try:
                url, key = self._mac.settings.orbit_url, self._mac.settings.orbit_key
                self._orbit = Orbit(url, key, timeout=_PATIENCE_SECONDS, retry_seconds=0)
                with suppress(Refused):  # A Mac that has never connected has no switches.
                    grant = self._orbit.api.json("GET", "/mac/grant")
                    self._mac.settings.kept.make_folder()
                    with replacing(last_grant) as file:
                        file.write(grant.encode())
                run = Run(self._orbit.call)
                if (context := run.beat("context"))["paused"]:
                    self.problem = "The Mac agent is paused."
                else:
                    self._run, found = run, guidance(context)
            except (OrbitError, OSError) as error:
                self.problem = str(error)
        return found | {"grant": last_grant.read_text(encoding="utf-8") if last_grant.exists() else ""}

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
