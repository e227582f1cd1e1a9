"""A running agent's line to Orbit: events, usage and keep-alives go from a thread, so Orbit never slows the agent."""

import threading
import time
from collections import deque
from collections.abc import Callable
from http import HTTPStatus
from typing import Literal

from orbit_client import Orbit, OrbitError, Paused, Refused
from orbit_client.runs import KEEP_ALIVE_SECONDS
from orbit_coding.usage import Usage
from orbit_wrapper.capture import LAST_LINES, MAX_LINE_CHARS

Level = Literal["info", "warning", "error"]
MOST_EVENTS = 1_000
_TICK_SECONDS = 1.0


class Link:
    def __init__(self, orbit: Orbit, run_id: str, lease_seconds: float) -> None:
        self.orbit, self.usage = orbit, Usage()
        self._run_id, self._lease = run_id, lease_seconds
        self._events: list[dict[str, str]] = []
        self._last: deque[dict[str, str]] = deque(maxlen=LAST_LINES)
        self._sent = self._later = 0
        self._usage_sent = self.usage
        self._news, self._closing = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None

    def open(self, on_lost: Callable[[str], None]) -> None:
        """`on_lost` is called when the run is no longer this process's, so that another may be given its task."""
        self._thread = threading.Thread(target=self._keep_up, args=(on_lost,), daemon=True)
        self._thread.start()

    def event(self, text: str, level: Level = "info") -> None:
        line = " ".join(text[: 2 * MAX_LINE_CHARS].replace("\0", "").split())
        if len(line) > MAX_LINE_CHARS:
            line = f"{line[: MAX_LINE_CHARS - 1]}…"
        if line and len(self._events) < MOST_EVENTS:
            self._events.append({"message": line, "level": level})
            self._news.set()
        elif line:
            self._later += 1
            self._last.append({"message": line, "level": level})

    def report_usage(self, usage: Usage) -> None:
        self.usage = usage
        self._news.set()

    def close(self) -> list[dict[str, str]]:
        """The events that have not been sent."""
        self._closing.set()
        self._news.set()
        if self._thread:
            self._thread.join(2 * _TICK_SECONDS)
        left_out = self._later - len(self._last)
        gap = [{"message": f"[{left_out:,} events were left out here.]", "level": "warning"}] if left_out else []
        return [*self._events[self._sent :], *gap, *self._last]

    def _keep_up(self, on_lost: Callable[[str], None]) -> None:
        # The wall clock goes on while a laptop sleeps, so the first thing after waking is to ask Orbit.
        heard_by_the_wall, heard = time.time(), time.monotonic()
        while not self._closing.is_set():
            self._news.clear()
            is_due = abs(time.time() - heard_by_the_wall) >= min(KEEP_ALIVE_SECONDS, self._lease / 4)
            try:
                if self._send_next(is_due):
                    heard_by_the_wall, heard = time.time(), time.monotonic()
                else:
                    self._news.wait(_TICK_SECONDS)
            except OrbitError as error:
                if isinstance(error, Refused) and error.status == HTTPStatus.UNAUTHORIZED:
                    return on_lost("Orbit had ended the run")
                if isinstance(error, Paused):
                    return on_lost("The agent was paused")
                if time.monotonic() - heard > self._lease * 0.9:
                    return on_lost(f"Orbit could not be reached for {time.monotonic() - heard:.0f} s")
                self._closing.wait(_TICK_SECONDS)
        return None

    def _send_next(self, keep_alive: bool) -> bool:
        if keep_alive or self.usage != self._usage_sent:
            usage = self.usage
            self.orbit.call("heartbeat", status="running", deliver="none", **usage.as_arguments())
            self._usage_sent = usage
        elif self._sent < len(self._events):
            self.orbit.call("event", news=False, request_id=f"{self._run_id}-{self._sent}", **self._events[self._sent])
            self._sent += 1
        else:
            return False
        return True
