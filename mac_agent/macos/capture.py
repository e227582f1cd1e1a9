"""A picture of one window."""

import tempfile
from pathlib import Path

from mac_agent.macos import process
from mac_agent.macos.accessibility import Frame
from mac_agent.macos.frameworks import load, pool
from mac_agent.permissions import Permission, PermissionState
from mac_protocol.errors import MacError

MAX_BYTES = 1_500_000
_SHRUNK_PIXELS = "2000"

SCREEN_RECORDING = Permission(
    "Screen & System Audio Recording",
    "ScreenCapture",
    probe=lambda _: (
        PermissionState.GRANTED if load("Quartz").CGPreflightScreenCaptureAccess() else PermissionState.UNDETERMINED
    ),
    request=lambda _: load("Quartz").CGRequestScreenCaptureAccess(),
)


def windows_at(pid: int, frame: Frame) -> dict[int, str]:
    """The numbers and names of the app's windows there. No public call gives an accessibility element's number."""
    quartz = load("Quartz")
    with pool():
        listed = quartz.CGWindowListCopyWindowInfo(quartz.kCGWindowListOptionOnScreenOnly, quartz.kCGNullWindowID)
        return {
            int(window[quartz.kCGWindowNumber]): str(window.get(quartz.kCGWindowName) or "")
            for window in listed or ()
            if window[quartz.kCGWindowOwnerPID] == pid
            and all(
                abs(window[quartz.kCGWindowBounds][side] - value) <= 2
                for side, value in zip(("X", "Y", "Width", "Height"), frame, strict=True)
            )
        }


def jpeg_of(window_number: int) -> bytes:
    with tempfile.TemporaryDirectory(prefix="orbit-capture-") as folder:
        path = Path(folder, "window.jpg")
        argv = ["/usr/sbin/screencapture", "-x", "-o", "-t", "jpg", f"-l{window_number}", str(path)]
        if process.run(argv, timeout=15).code or not path.exists():
            raise MacError("macOS took no picture of the window. The screen may be locked or asleep.")
        if path.stat().st_size > MAX_BYTES:
            shrink = ["/usr/bin/sips", "-Z", _SHRUNK_PIXELS, "-s", "formatOptions", "60", str(path)]
            if process.run(shrink, timeout=15).code:
                raise MacError("The picture of the window is too large, and could not be made smaller.")
        return path.read_bytes()
