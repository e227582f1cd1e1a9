"""Background work gives way to callers, and a crowd of callers takes turns. They all share one interpreter."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# While calls keep coming, a background thread rests this many times as long as it computed.
_REST = 9
# In a crowd, callers wait for the interpreter, and each moment of it that the background takes is taken from them.
_REST_IN_A_CROWD = 49
_CROWD = 6
_LONGEST_TURN_SECONDS = 0.05
_QUIET_SECONDS = 0.05


class _ThisThread(threading.local):
    """In its own processor time."""

    # When the outermost block that gives way began. None outside one.
    began: float | None = None
    rested_through = 0.0


class Traffic:
    def __init__(self, stopping: threading.Event, *, takes_turns: bool = True) -> None:
        self._stopping, self._takes_turns = stopping, takes_turns
        self._last_call_at = float("-inf")
        # Roughly how many there have been: two threads may count as one.
        self.calls = 0
        self._under_way = 0
        self._turn, self._turn_began_at = threading.Lock(), 0.0
        self._this_thread = _ThisThread()

    @property
    def is_crowded(self) -> bool:
        return self._under_way >= _CROWD

    @property
    def is_quiet(self) -> bool:
        """No call is under way, besides that of whoever asks."""
        return self._under_way <= 1

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Around a tool call, on the event loop."""
        self.note_a_call()
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    @contextmanager
    def taking_turns(self) -> Iterator[None]:
        """In a crowd, one such block runs at a time. None waits for a long one.

        Every statement and most of numpy's calls let go of the interpreter. With other threads waiting for it, each of
        those wakes one, and the hand-overs cost more than running side by side gains.
        """
        patience = self._turn_began_at + _LONGEST_TURN_SECONDS - time.monotonic()
        if is_ours := self._takes_turns and self.is_crowded and self._turn.acquire(timeout=max(patience, 0)):
            self._turn_began_at = time.monotonic()
        try:
            yield
        finally:
            if is_ours:
                self._turn.release()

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
        began, outer = time.thread_time(), self._this_thread.began
        self._this_thread.began = began if outer is None else outer
        try:
            yield
        finally:
            self._this_thread.began = outer
        self._rest(_REST_IN_A_CROWD if holds_interpreter and self.is_crowded else _REST, began)

    def step_aside(self) -> None:
        """Between the steps of long work, with no lock held. Only background work rests here, and only in a crowd."""
        began = self._this_thread.began
        if began is not None and self.is_crowded and self._unrested(began) > _LONGEST_TURN_SECONDS:
            self._rest(_REST_IN_A_CROWD, began)

    def _unrested(self, began: float) -> float:
        return time.thread_time() - max(began, self._this_thread.rested_through)

    def _rest(self, times: int, began: float) -> None:
        self.wait_for_a_lull(times * self._unrested(began))
        self._this_thread.rested_through = time.thread_time()
