"""The caller's end of the control socket."""

import json
import select
import socket
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any

from mac_agent.control.address import socket_path
from mac_agent.control.messages import Answer, Event, ForwardedCall, Selection, Status
from mac_agent.settings import Settings
from mac_protocol.errors import Invalid, MacError, Stopped, TimedOut
from mac_protocol.outcomes import Outcome
from mac_protocol.wire import PermissionReport

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.1


class NotRunning(MacError):
    """No agent listens, so the request was not taken."""


class CutOff(MacError):
    """The agent ended after the request was sent."""


class Control:
    """`Agent` says what each method does. Any thread may call them."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def is_running(self) -> bool:
        try:
            self._connect().close()
        except NotRunning:
            return False
        return True

    def status(self) -> Status:
        return Status.model_validate(self._ask("status"))

    def permissions(self) -> list[PermissionReport]:
        return [PermissionReport.model_validate(each) for each in self._ask("permissions")]

    def selection(self) -> Selection:
        return Selection.model_validate(self._ask("selection"))

    def pause(self) -> None:
        self._ask("pause")

    def resume(self) -> None:
        self._ask("resume")

    def quit(self) -> None:
        with suppress(CutOff):
            self._ask("quit")

    def quit_and_wait(self) -> None:
        """So that a command which follows does not find the agent on its way out."""
        self.quit()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.is_running() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def set_hotkey(self, keys: str) -> None:
        self._ask("set_hotkey", keys=keys)

    def panel_url(self) -> str:
        return str(self._ask("panel_url"))

    def show_panel(self) -> None:
        self._ask("show_panel")

    def hide_panel(self) -> None:
        self._ask("hide_panel")

    def toggle_panel(self) -> None:
        self._ask("toggle_panel")

    def call(self, wanted: ForwardedCall, stop: threading.Event) -> tuple[Outcome, bool]:
        with closing(self._answers("call", {"wanted": wanted.model_dump()}, stop)) as answers:
            outcome, had_card = next(answers)
        return Outcome.model_validate(outcome), had_card

    def events(self, *, shell: bool = False, stop: threading.Event | None = None) -> Iterator[Event]:
        """Ends when the agent does, or on `stop`. A `shell` promises to show the panel on "show"."""
        with suppress(CutOff, Stopped):
            for event in self._answers("events", {"shell": shell}, stop or threading.Event()):
                if event is None:
                    return
                yield Event.model_validate(event)

    def _ask(self, method: str, **arguments: Any) -> Any:
        with closing(self._answers(method, arguments)) as answers:
            return next(answers)

    def _connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(_PATIENCE_SECONDS)
        try:
            with socket_path(self._settings) as path:
                connection.connect(path)
        except OSError:
            connection.close()
            raise NotRunning("orbit-mac is not running. `orbit-mac app`, `panel` or `run` starts it.") from None
        return connection

    def _answers(
        self, method: str, arguments: dict[str, Any], stop: threading.Event | None = None
    ) -> Generator[Any, None, None]:
        """With `stop` it waits for as long as it takes, as it must for a card."""
        deadline, received = time.monotonic() + _PATIENCE_SECONDS, bytearray()
        with self._connect() as connection, suppress(OSError):
            connection.sendall(json.dumps({"method": method, "arguments": arguments}).encode() + b"\n")
            while True:
                if stop and stop.is_set():
                    raise Stopped("The call was withdrawn.")
                if not stop and time.monotonic() > deadline:
                    raise TimedOut(f"The running orbit-mac did not answer within {_PATIENCE_SECONDS} seconds.")
                if not select.select([connection], [], [], _POLL_SECONDS)[0]:
                    continue
                if not (chunk := connection.recv(2**20)):
                    break
                *lines, received = (received + chunk).split(b"\n")
                for answer in map(Answer.model_validate_json, lines):
                    if answer.error:
                        raise (Invalid if answer.code == Invalid.code else MacError)(answer.error)
                    yield answer.result
        raise CutOff("The running orbit-mac ended before it answered.")
