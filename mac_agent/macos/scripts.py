"""Runs Orbit's own JXA files. Whatever a caller wrote reaches one only inside its JSON argument, so it stays text.

    SELECTION = Script(Path(__file__).with_name("selection.js"), automation("Finder", "com.apple.finder"))
    paths = SELECTION.run({"limit": 20}, timeout=5)

The file defines `function main(given)`, which returns the answer. shared.js has what every script can use.
"""

import json
import logging
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mac_agent.macos import process
from mac_agent.permissions import Permission
from mac_protocol.errors import MacError, OutcomeUnknown, TimedOut, Unreadable

OSASCRIPT = "/usr/bin/osascript"
SHARED = Path(__file__).with_name("shared.js")
MAX_REPLY_BYTES = 32 * 2**20
CANCELLED = -128
_NOT_PERMITTED = (-1743, -1744)
_TIMED_OUT = -1712
_MISSING = (-1728, -1719)
_NOT_STARTED = -600
_MEANINGS = {
    _NOT_STARTED: "the app is not running",
    -609: "the app quit",
    -2700: "the script raised an exception",
    CANCELLED: "the owner cancelled it",
    **dict.fromkeys(_MISSING, "the object does not exist"),
}
log = logging.getLogger(__name__)


class ScriptFailed(Unreadable):
    """A script ended with one of Apple's error numbers."""

    def __init__(self, message: str, number: int | None) -> None:
        super().__init__(message)
        self.number = number

    @property
    def missing(self) -> bool:
        return self.number in _MISSING


@dataclass(frozen=True)
class Script:
    path: Path
    permission: Permission | None = None  # to control the app; a script that only shows a dialog needs none

    def run(self, argument: Mapping[str, Any], *, timeout: float = 30, max_bytes: int = MAX_REPLY_BYTES) -> Any:
        """The script's answer. Raises `ScriptFailed`, `NotPermitted`, `TimedOut`, `TooMuchOutput` or `Stopped`."""
        # Escaping all that is not ASCII would double the size, which is capped. A lone surrogate has to be escaped.
        text = json.dumps(argument, ensure_ascii=False).encode(errors="backslashreplace").decode()
        started = time.monotonic()
        # osascript takes one file only. With "-" for its name, it reads the script from standard input.
        argv = [OSASCRIPT, "-l", "JavaScript", "-", text]
        finished = process.run(argv, timeout=timeout, max_bytes=max_bytes, stdin=self._source)
        log.debug("%s ended with %d after %.2f s", self.path.name, finished.code, time.monotonic() - started)
        if finished.code:
            raise self._failure(finished.stderr)
        try:
            answer = json.loads(finished.stdout)
        except ValueError:
            raise ScriptFailed(f"{self._subject} gave an answer that is not JSON.", None) from None
        # JavaScript cuts text by UTF-16 units, which can leave half of an emoji that no encoder accepts.
        return json.loads(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))

    def change(self, argument: Mapping[str, Any], *, timeout: float = 30) -> Any:
        """`run` for a script with an effect. A failure that may have come after the effect is `OutcomeUnknown`."""
        try:
            return self.run(argument, timeout=timeout)
        except ScriptFailed as error:
            if error.number in (_NOT_STARTED, CANCELLED):
                raise
            raise OutcomeUnknown(f"{error} The change may have been made: look before asking for it again.") from error

    @cached_property
    def _source(self) -> bytes:
        return b"\n".join([SHARED.read_bytes(), self.path.read_bytes(), f"//# sourceURL={self.path.name}\n".encode()])

    @property
    def _subject(self) -> str:
        return self.permission.name.removeprefix("Automation: ") if self.permission else self.path.name

    def _failure(self, stderr: str) -> MacError:
        # The wording is localised and may quote the owner's content, so only the number is read.
        numbers = re.findall(r"\((-?\d{1,10})\)", stderr)
        number = int(numbers[-1]) if numbers else None
        if number in _NOT_PERMITTED and self.permission:
            return self.permission.denied()
        if number == _TIMED_OUT:
            return TimedOut(f"{self._subject} did not answer in time (error {number}).")
        if number is None:
            return ScriptFailed(f"The script for {self._subject} ended without an answer.", None)
        meaning = f": {_MEANINGS[number]}" if number in _MEANINGS else ""
        return ScriptFailed(f"{self._subject} failed with error {number}{meaning}.", number)
