"""A command's report, and sending it. Every step can be repeated, so a report may be sent again from any point."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any

from orbit_client import Orbit, OrbitError, Paused, Refused
from orbit_client.runs import KEEP_ALIVE_SECONDS
from orbit_client.wrapper import BAD_VALUE
from orbit_wrapper import spool_folder

NEVER_ACCEPTED = (HTTPStatus.CONFLICT, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


@dataclass
class Report:
    """What Orbit has not been told yet. A spooled report is these fields as JSON."""

    agent_id: str
    run_id: str
    started_at: str
    # Further arguments of the opening heartbeat.
    opening: dict[str, Any]
    opened: bool = False
    events: list[str] = field(default_factory=list)
    events_sent: int = 0
    # The arguments of `orbit_result`.
    result: dict[str, Any] | None = None
    failed: bool = False
    summary: str = ""
    # The cost, model and tokens, from a script that joined the run.
    usage: dict[str, Any] = field(default_factory=dict)
    # Output that the result or the events do not hold whole: each file's ref, and its path on this machine.
    files: dict[str, str] = field(default_factory=dict)
    # The fields of a `Destination`. Reports that version 1.0.0 spooled have none.
    destination: dict[str, Any] | None = None
    # Reports that version 1.0.0 spooled have none.
    ended_at: str | None = None
    # The keys of the agent's state that the command changed.
    state: dict[str, Any] = field(default_factory=dict)

    def heartbeat(self, orbit: Orbit, deliver: str, **times: str) -> dict[str, Any]:
        """Open the run, or keep it alive."""
        # Sent again, the opening would replace the task of a script that has joined the run.
        opening = {} if self.opened else self.opening
        context: dict[str, Any] = self._call(orbit, "heartbeat", status="running", deliver=deliver, **opening | times)
        if context["status"] == "paused":
            raise Paused(f"The agent {self.agent_id} is paused.")
        self.opened = True
        return context

    def send_event(self, orbit: Orbit) -> None:
        with _unless_done():
            request_id = f"{self.run_id}-event-{self.events_sent}"
            self._call(orbit, "event", message=self.events[self.events_sent], request_id=request_id)
        self.events_sent += 1

    def send_rest(self, orbit: Orbit, complain: Callable[[str], None], *, late: bool = False) -> None:
        """`late`: other runs may have been reported since, so Orbit must know when this one ended."""
        times = {"ended_at": self.ended_at or self.started_at} if late else {}
        if late or not self.opened:
            with _unless_done():
                self.heartbeat(orbit, "none", **times)
        self._send_events(orbit)
        for ref, path in list(self.files.items()):
            if problem := self._upload(orbit, ref, Path(path)):
                self._add_note(problem, complain)
            del self.files[ref]
        if self.result:
            self._file_result(orbit, self.result, complain)
            self.result = None
        self._send_events(orbit)
        try:
            self._close(orbit)
        except Refused as refusal:
            if not (self.state and refusal.status in BAD_VALUE):
                raise
            self.lose_state(refusal.detail, complain)
            self._close(orbit)

    def lose_state(self, reason: str, complain: Callable[[str], None]) -> None:
        """The run fails, because a job that cannot keep its place would repeat its work and nobody would know."""
        complain(problem := f"The state was not saved. {reason}")
        self.state, self.failed, self.summary = {}, True, f"{problem} Before that: {self.summary}"

    def _close(self, orbit: Orbit) -> None:
        status = "failed" if self.failed else "idle"
        self._call(orbit, "heartbeat", status=status, summary=self.summary, state=self.state or None, **self.usage)

    def _send_events(self, orbit: Orbit) -> None:
        while self.events_sent < len(self.events):
            self.send_event(orbit)

    def _upload(self, orbit: Orbit, ref: str, path: Path) -> str | None:
        """What went wrong, if trying again would not help."""
        try:
            orbit.upload(path, ref, name=ref, agent_id=self.agent_id, run_id=self.run_id)
        except FileNotFoundError:
            return f"The file {ref} was not stored, because {path} is missing."
        except Refused as refusal:
            if refusal.status not in NEVER_ACCEPTED:
                raise
            kept = spool_folder.copy_in(path, f"{ref}.refused")
            return f"Orbit refused the file {ref}, which is kept as {kept} where the command ran. {refusal}"
        return None

    def _file_result(self, orbit: Orbit, result: dict[str, Any], complain: Callable[[str], None]) -> None:
        try:
            self._call(orbit, "result", request_id=f"{self.run_id}-result", **result)
        except Refused as refusal:
            if refusal.status not in NEVER_ACCEPTED or not (result.get("ref") or result.get("title")):
                raise
            self._call(orbit, "result", request_id=f"{self.run_id}-plain-result", content=result["content"])
            self._add_note(f"The result was filed without its ref and title. {refusal}", complain)

    def _add_note(self, note: str, complain: Callable[[str], None]) -> None:
        complain(note)
        self.events.append(f"[{note}]")
        if self.result:
            self.result["content"] += f"\n\n[{note}]"

    def _call(self, orbit: Orbit, tool: str, **arguments: Any) -> Any:
        return orbit.call(tool, agent_id=self.agent_id, run_id=self.run_id, **arguments)


@contextmanager
def _unless_done() -> Iterator[None]:
    """A conflict here means that the run is closed already, by an earlier attempt or by the command itself."""
    try:
        yield
    except Refused as refusal:
        if refusal.status != HTTPStatus.CONFLICT:
            raise


class LiveReporter:
    """Sends events and keep-alives while the command runs, from a thread, so that Orbit never slows the command."""

    def __init__(self, orbit: Orbit | None, report: Report, keep_alive_seconds: float = KEEP_ALIVE_SECONDS) -> None:
        self._orbit, self._report, self._interval = orbit, report, keep_alive_seconds
        self._news, self._ending = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._send, daemon=True)

    def __enter__(self) -> "LiveReporter":
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._ending.set()
        self._news.set()
        self._thread.join()

    def event(self, line: str) -> None:
        self._report.events.append(line)
        self._news.set()

    def _send(self) -> None:
        report, next_beat = self._report, time.monotonic() + self._interval
        while self._orbit and not self._ending.is_set():
            self._news.clear()
            if time.monotonic() >= next_beat:
                next_beat = time.monotonic() + self._interval
                with suppress(OrbitError):
                    report.heartbeat(self._orbit, "none")
            try:
                if report.opened and report.events_sent < len(report.events):
                    report.send_event(self._orbit)
                elif not self._ending.is_set():
                    self._news.wait(next_beat - time.monotonic())
            except OrbitError:
                self._ending.wait(next_beat - time.monotonic())
