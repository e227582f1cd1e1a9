"""Limits on a key's calls and on an address's failed sign-ins, counted over a sliding minute in each server process."""

import math
import threading
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager

from app.core.errors import RateLimited
from app.core.runtime import Runtime

MOST_FAILURES = 5
_WINDOW_SECONDS = 60


class RateLimiter:
    def __init__(self, runtime: Runtime) -> None:
        self._clock = runtime.clock
        self._calls: defaultdict[str, deque[float]] = defaultdict(deque)
        self._guard = threading.Lock()

    def admit(self, who: str, per_minute: int | None, what: str = "calls") -> None:
        if per_minute is None:
            return
        now = self._clock().timestamp()
        with self._guard:
            calls = self._calls[who]
            # A call in the future means that the clock was set back.
            while calls and not 0 <= now - calls[0] < _WINDOW_SECONDS:
                calls.popleft()
            if len(calls) >= per_minute:
                wait = math.ceil(calls[0] + _WINDOW_SECONDS - now)
                raise RateLimited(
                    f"The limit is {per_minute} {what} a minute. Try again in {wait} s.", retry_after=wait
                )
            calls.append(now)


class FailedSignIns:
    def __init__(self, runtime: Runtime) -> None:
        self._clock = runtime.clock
        self._failures: list[tuple[str, float]] = []
        self._guard = threading.Lock()

    @contextmanager
    def attempt(self, address: str) -> Iterator[None]:
        """An attempt counts as failed until its block ends well, so parallel guesses cannot slip past the limit."""
        now = self._clock().timestamp()
        with self._guard:
            self._failures = [(who, at) for who, at in self._failures if abs(now - at) < _WINDOW_SECONDS]
            recent = [at for who, at in self._failures if who == address]
            if len(recent) >= MOST_FAILURES:
                wait = math.ceil(recent[0] + _WINDOW_SECONDS - now)
                raise RateLimited(
                    f"Too many failed sign-ins. Try again in {wait} s, or use a link from orbit open.", retry_after=wait
                )
            self._failures.append((address, now))
        yield
        with self._guard:
            self._failures = [failure for failure in self._failures if failure != (address, now)]
