"""Loading and unloading a job of launchd, for `orbit service` and `orbit-mac install`."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from orbit_client.errors import OrbitError

# launchd gives a job 20 seconds to end before it kills it.
_PATIENCE_SECONDS = 30
_PAUSE_SECONDS = 0.2
# What `bootstrap` exits with while launchd still holds the label: an I/O error, or "already in progress".
_BUSY = (5, 37)


class LaunchdError(OrbitError):
    pass


@dataclass(frozen=True)
class LaunchAgent:
    label: str
    # Runs launchctl with these arguments, and gives its exit status and its error output.
    launchctl: Callable[..., tuple[int, str]]

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def unload(self) -> None:
        """`bootout` returns while the job is still ending, and fails when none is loaded, so only `print` can tell."""
        target = f"{self._domain}/{self.label}"
        self.launchctl("bootout", target)
        if self._repeat("print", target, while_status=(0,))[0] == 0:
            raise LaunchdError(
                f"launchd has not stopped {self.label} after {_PATIENCE_SECONDS} seconds. Run this command again."
            )

    def load(self, file: Path) -> None:
        status, complaint = self._repeat("bootstrap", self._domain, str(file), while_status=_BUSY)
        if status:
            raise LaunchdError(f"launchd did not load {file}: {complaint.strip()}")

    def _repeat(self, *arguments: str, while_status: tuple[int, ...]) -> tuple[int, str]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (answer := self.launchctl(*arguments))[0] in while_status and time.monotonic() < deadline:
            time.sleep(_PAUSE_SECONDS)
        return answer
