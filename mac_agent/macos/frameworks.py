"""Apple's frameworks through PyObjC: loaded on first use, with a deadline on every callback."""

import importlib
import queue
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from mac_agent.permissions import PermissionState
from mac_protocol.errors import MacError, TimedOut

PUMP_SECONDS = 0.02
PROMPT_SECONDS = 60


def load(name: str) -> Any:
    """A PyObjC module such as `EventKit`. Each costs megabytes, so nothing imports one before a tool needs it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise MacError(
            f"This needs macOS and PyObjC's {name} module. On a Mac, install Orbit with its `mac` extra."
        ) from error


@contextmanager
def pool() -> Iterator[None]:
    """Frees what the frameworks autorelease inside it, which a long-lived thread would otherwise keep."""
    with load("objc").autorelease_pool():
        yield


def wait_for(
    start: Callable[[Callable[..., None]], object], what: str, seconds: float, *, pump: bool = False
) -> tuple[Any, ...]:
    """Calls `start(handler)` and returns the arguments that the framework passes to the handler.

    `pump` is for a framework that answers on the main queue, and works only on the main thread.
    """
    answers: queue.SimpleQueue[tuple[Any, ...]] = queue.SimpleQueue()

    def handler(*arguments: Any) -> None:
        answers.put(arguments)

    deadline = time.monotonic() + seconds
    start(handler)
    while pump and answers.empty() and time.monotonic() < deadline:
        foundation = load("Foundation")
        foundation.NSRunLoop.currentRunLoop().runUntilDate_(
            foundation.NSDate.dateWithTimeIntervalSinceNow_(PUMP_SECONDS)
        )
    try:
        return answers.get(timeout=max(deadline - time.monotonic(), 0))
    except queue.Empty:
        raise TimedOut(f"{what} did not answer within {seconds:g} seconds.") from None


def permission_state(status: int, fourth: PermissionState = PermissionState.LIMITED) -> PermissionState:
    """The frameworks agree on what 0 to 3 mean. 4 is limited access, except that in EventKit it is write-only."""
    states = (PermissionState.UNDETERMINED, PermissionState.RESTRICTED, PermissionState.DENIED, PermissionState.GRANTED)
    return dict(enumerate((*states, fourth))).get(status, PermissionState.UNKNOWN)


def prompt(start: Callable[[Callable[..., None]], object]) -> None:
    """Brings up a permission prompt and waits for the answer. Unanswered, the permission just stays undecided."""
    with suppress(TimedOut):
        wait_for(start, "The owner", PROMPT_SECONDS)


def ns_date(moment: datetime) -> Any:
    return load("Foundation").NSDate.dateWithTimeIntervalSince1970_(moment.timestamp())


def from_ns_date(value: Any) -> datetime:
    return datetime.fromtimestamp(value.timeIntervalSince1970(), UTC)


def error_text(error: Any) -> str:
    """An NSError in words. A framework may report a failure without one."""
    if error is None:
        return "macOS gave no reason"
    return f"{error.localizedDescription()} ({error.domain()} {error.code()})"
