"""AppKit's application object, and the main thread that its run loop takes over."""

import logging
import signal
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from mac_agent.macos.frameworks import load, pool
from mac_protocol.errors import NotPermitted

log = logging.getLogger(__name__)


def has_desktop() -> bool:
    return load("Quartz").CGSessionCopyCurrentDictionary() is not None


def application() -> Any:
    if not has_desktop():  # AppKit would end the process.
        raise NotPermitted("The menu-bar app needs a desktop. Start it in Terminal on the Mac itself, not over SSH.")
    appkit = load("AppKit")
    app = appkit.NSApplication.sharedApplication()
    # No Dock icon. Only such an app may put a window over another app's full-screen space.
    app.setActivationPolicy_(appkit.NSApplicationActivationPolicyAccessory)
    return app


def guarded(work: Callable[..., object], *arguments: Any) -> None:
    """For whatever macOS calls: an exception that reaches Objective-C ends the process."""
    try:
        work(*arguments)
    except Exception as error:
        # The error's message may hold the owner's content.
        log.error(
            "The shell failed with %s:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
        )


def on_main(work: Callable[..., object], *arguments: Any) -> None:
    """From any thread, in order. The main queue is served while a menu is open too."""
    with pool():
        load("Foundation").NSOperationQueue.mainQueue().addOperationWithBlock_(lambda: guarded(work, *arguments))


def stop(app: Any) -> None:
    """Makes `run` return. `terminate:` would exit without closing the agent."""
    appkit = load("AppKit")
    app.stop_(None)
    # The loop looks at that flag only after an event.
    make = appkit.NSEvent.otherEventWithType_location_modifierFlags_timestamp_windowNumber_context_subtype_data1_data2_
    app.postEvent_atStart_(make(appkit.NSEventTypeApplicationDefined, (0, 0), 0, 0, 0, None, 0, 0, 0), True)


@contextmanager
def without_app_nap() -> Iterator[None]:
    """macOS slows down an app with no window in sight, and with it the agent's calls. The Mac may still sleep."""
    foundation = load("Foundation")
    process = foundation.NSProcessInfo.processInfo()
    activity = process.beginActivityWithOptions_reason_(
        foundation.NSActivityUserInitiatedAllowingIdleSystemSleep, "Orbit serves agents' calls"
    )
    try:
        yield
    finally:
        process.endActivity_(activity)


@contextmanager
def on_signals(end: Callable[[], None]) -> Iterator[None]:
    """Python runs a handler only once the main thread runs Python, which an idle run loop never does."""
    wanted = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    ending = [each for each in wanted if signal.getsignal(each) != signal.SIG_IGN]  # as under nohup
    heard, told = socket.socketpair()
    told.setblocking(False)

    def listen() -> None:
        with heard:
            while number := heard.recv(1):
                if number[0] in ending:
                    on_main(end)

    threading.Thread(target=listen, name="signals", daemon=True).start()
    former_fd = signal.set_wakeup_fd(told.fileno())
    former = {each: signal.signal(each, lambda *_: None) for each in ending}
    try:
        yield
    finally:
        for each, handler in former.items():
            signal.signal(each, handler)
        signal.set_wakeup_fd(former_fd)
        told.close()
