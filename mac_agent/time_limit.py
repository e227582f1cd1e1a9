"""Runs a tool's function so that a call ends in time, and with an error in words, whatever the function does."""

import logging
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from mac_agent.macos.process import current_stop
from mac_agent.tools import Tool
from mac_protocol.errors import MacError, NotPermitted, Stopped, TimedOut

T = TypeVar("T")
log = logging.getLogger(__name__)


class Crashed(MacError):
    """A tool raised something it did not mean to."""


def within_time(work: Callable[[], T], tool: Tool, stop: threading.Event) -> T:
    """Run on a thread that can be left behind, since a call into a framework cannot be interrupted."""
    future: Future[T] = Future()

    def run() -> None:
        current_stop.set(stop)
        try:
            future.set_result(work())
        except MacError as error:
            future.set_exception(error)
        except PermissionError:
            place = "System Settings > Privacy & Security > Files and Folders"
            future.set_exception(NotPermitted(f"The system denied access. Check the file's permissions, and {place}."))
        except Exception as error:
            # The message of an exception may hold the owner's content, so only its type and place are logged.
            log.error(
                "%s raised %s\n%s", tool.name, type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
            )
            crashed = Crashed(f"{tool.name} failed unexpectedly ({type(error).__name__}).")
            crashed.__cause__ = error
            future.set_exception(crashed)

    threading.Thread(target=run, name=tool.name, daemon=True).start()
    for _ in range(max(1, round(tool.timeout * 10))):
        if wait([future], 0.1).done:
            return future.result()
        if stop.is_set():
            raise Stopped("The owner stopped this call.")
    stop.set()
    raise TimedOut(f"{tool.name} did not finish within {tool.timeout:g} seconds.")
