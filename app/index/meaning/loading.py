"""Loading a model on a thread of its own, again and again until it works. Nothing waits for it unasked."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Generic, Literal, TypeVar

from tenacity import Retrying, retry_if_result, sleep_using_event, wait_exponential

from app.core.runtime import Runtime
from app.index.memory import release_freed_memory

log = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 2, 300
_CLOSING_SECONDS = 2


class CannotLoad(Exception):
    """Its message is a clause that anyone may be shown."""


class Loading(Generic[T]):
    def __init__(self, runtime: Runtime, what: str, load: Callable[[], T]) -> None:
        self.loaded: T | None = None
        # Why the last attempt failed.
        self.problem: str | None = None
        self._wanted = True
        self._stopping, self._what, self._load = runtime.stopping, what, load
        self._began, self._attempted = time.monotonic(), threading.Event()
        self._thread = threading.Thread(target=self._keep_trying, name="orbit-model", daemon=True)
        self._thread.start()

    @property
    def state(self) -> Literal["loading", "ready", "unavailable"]:
        return "ready" if self.loaded else "unavailable" if self.problem else "loading"

    def within(self, seconds: float) -> T | None:
        """The model, waiting for the first attempt until it is this old."""
        while not (self._attempted.is_set() or self._stopping.is_set()) and time.monotonic() < self._began + seconds:
            self._attempted.wait(0.05)
        return self.loaded

    def abandon(self) -> None:
        self._wanted = False

    def close(self) -> None:
        """Python may abort if it exits while a library is still loading. A download is not waited for."""
        self._thread.join(_CLOSING_SECONDS)

    def _keep_trying(self) -> None:
        Retrying(
            retry=retry_if_result(lambda _: self.loaded is None and self._wanted and not self._stopping.is_set()),
            wait=wait_exponential(_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS),
            sleep=sleep_using_event(self._stopping),
        )(self._attempt)

    def _attempt(self) -> None:
        if self._stopping.is_set() or not self._wanted:
            return
        try:
            self.loaded, self.problem = self._load(), None
        except Exception as error:
            # Another library's message may hold paths and addresses, so only the log has it.
            problem = str(error) if isinstance(error, CannotLoad) else "the server's log says why"
            if problem != self.problem and not self._stopping.is_set():
                cause = f" ({error.__cause__})" if error.__cause__ else ""
                log.warning("Cannot load %s, and will keep trying: %s%s", self._what, error, cause)
            self.problem = problem
        self._attempted.set()
        release_freed_memory()
