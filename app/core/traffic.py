"""Background work gives way to callers: they share one interpreter, and often a small machine."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# While calls keep coming, a background thread rests this many times as long as it computed.
_REST = 9
# In a crowd, callers wait for the interpreter, and each moment of it that the background takes is taken from them.
_REST_IN_A_CROWD = 49
_CROWD = 6
_QUIET_SECONDS = 0.05


class Traffic:
    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        self._last_call_at = float("-inf")
        # Roughly how many there have been: two threads may count as one.
        self.calls = 0
        self._under_way = 0
        self._this_thread = threading.local()

    @property
    def is_crowded(self) -> bool:
        return self._under_way >= _CROWD

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Around a tool call, on the event loop."""
        self.note_a_call()
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    def note_a_call(self) -> None:
        self._last_call_at = time.monotonic()
        self.calls += 1

    def wait_for_a_lull(self, most_seconds: float) -> None:
        until = time.monotonic() + most_seconds
        while (rest := min(until, self._last_busy_at() + _QUIET_SECONDS) - time.monotonic()) > 0:
            if self._stopping.wait(rest):
                break

    def _last_busy_at(self) -> float:
        """No call arrives while every caller waits for an answer, and that is no lull."""
        return time.monotonic() if self.is_crowded else self._last_call_at

    @contextmanager
    def giving_way(self, *, holds_interpreter: bool = True) -> Iterator[None]:
        """Rest after the block, until calls have stopped or the rest is over. Hold no lock around it.

        Only the thread's own processor time counts, so waiting for a network or a child process costs no rest. Blocks
        may nest, and no work is rested for twice.
        """
        began = time.thread_time()
        yield
        computed = time.thread_time() - max(began, getattr(self._this_thread, "rested_through", began))
        self.wait_for_a_lull((_REST_IN_A_CROWD if holds_interpreter and self.is_crowded else _REST) * computed)
        self._this_thread.rested_through = time.thread_time()
