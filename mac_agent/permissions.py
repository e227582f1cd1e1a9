"""macOS permissions: how to read one without prompting, how to ask for it, and where the owner grants it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from mac_agent.context import Context
from mac_protocol.errors import MacError, NotPermitted


class PermissionState(StrEnum):
    GRANTED = "granted"
    LIMITED = "limited"  # enough to work with, such as chosen photos only
    UNDETERMINED = "undetermined"
    UNKNOWN = "unknown"  # macOS will not say, as for Automation of an app that is not running
    WRITE_ONLY = "write_only"
    RESTRICTED = "restricted"
    DENIED = "denied"

    @property
    def blocks(self) -> bool:
        return self in (PermissionState.WRITE_ONLY, PermissionState.RESTRICTED, PermissionState.DENIED)


_PANE_TITLES = {"AllFiles": "Full Disk Access", "ScreenCapture": "Screen & System Audio Recording"}
_REASONS = {
    PermissionState.WRITE_ONLY: " It has Add Only access, and needs full access.",
    PermissionState.RESTRICTED: " A profile or Screen Time restricts it.",
}


@dataclass(frozen=True)
class Permission:
    name: str  # "Calendars", "Automation: Mail"
    pane: str  # its anchor in System Settings: Calendars, Reminders, Automation, AllFiles, ScreenCapture, ...
    probe: Callable[[Context], PermissionState] = field(compare=False)  # never prompts
    request: Callable[[Context], object] | None = field(default=None, compare=False)  # prompts, and waits
    asks_on_use: bool = False  # macOS prompts at the first use, so a call need not request it beforehand
    purpose: str = field(default="", compare=False)  # where the owner would not guess why a tool needs it

    @property
    def place(self) -> str:
        return f"System Settings > Privacy & Security > {_PANE_TITLES.get(self.pane, self.pane)}"

    @property
    def link(self) -> str:
        return f"x-apple.systempreferences:com.apple.preference.security?Privacy_{self.pane}"

    def state(self, context: Context) -> PermissionState:
        """For a report, which one missing framework must not end."""
        try:
            return self.probe(context)
        except MacError:
            return PermissionState.UNKNOWN

    def denied(self, state: PermissionState = PermissionState.DENIED) -> NotPermitted:
        reason = _REASONS.get(state, "") + f" {self.purpose}".rstrip()
        return NotPermitted(f'Orbit lacks the permission "{self.name}".{reason} The owner grants it in {self.place}.')


def _probe_full_disk_access(context: Context) -> PermissionState:
    # No call reports this permission; the only test is to open a folder that it guards.
    for name in ("Mail", "Messages", "Safari"):
        try:
            next((context.home / "Library" / name).iterdir(), None)
        except PermissionError:
            return PermissionState.DENIED
        except OSError:
            continue
        return PermissionState.GRANTED
    return PermissionState.UNKNOWN


FULL_DISK_ACCESS = Permission("Full Disk Access", "AllFiles", _probe_full_disk_access)
