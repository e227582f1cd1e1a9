"""An Electron app shows the accessibility system only its title bar, until it is asked for more."""

import time
from contextlib import suppress
from pathlib import Path

from mac_agent.macos.accessibility import Element
from mac_agent.macos.workspace import RunningApp
from mac_protocol.errors import MacError

BUILD_SECONDS = 4.0
NO_CONTENT = "The app has not yet given its window's content to the accessibility system. Try again in a moment."


def _has_page(window: Element) -> bool:
    pending = [window]
    for element in pending:
        if element.text("Role") == "AXWebArea":
            return True
        if len(pending) < 300:
            pending += element.elements("Children", 30)
    return False


def shows_content(app: RunningApp, window: Element, seconds: float) -> bool:
    """Asks an Electron app for its tree, and waits at most this long for it. True at once for any other app."""
    root = Element.of_app(app.pid, window.patience)
    # Older versions take the attribute but deny having it, so the framework in the bundle counts too.
    bundled = bool(app.path) and Path(app.path, "Contents/Frameworks/Electron Framework.framework").exists()
    if not (bundled or root.can_set("ManualAccessibility")) or _has_page(window):
        return True
    with suppress(MacError):
        root.set("ManualAccessibility", True)
    if window.text("Subrole") in ("AXDialog", "AXSystemDialog"):  # Its alerts and Open dialogs are macOS's own.
        return True
    deadline = time.monotonic() + min(seconds, BUILD_SECONDS)
    while not _has_page(window):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.1)
    return True
