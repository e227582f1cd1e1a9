"""One line for all calls, from which a few at a time go on to the threads.

Reads and writes have a pool each. Left to queue there, whichever kind is the slower would do all the waiting.
"""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from heapq import heappop, heappush

# Agents that start together stay in step in a strict line, and all make their slowest call at the same time. So a call
# is put back by chance, by up to this share of the present wait.
_SHUFFLE = 0.5
# If no call ends for this long, those inside are waiting for something, such as a lock that the next may not need.
STALLED_SECONDS = 0.1


@dataclass(frozen=True, order=True)
class _Place:
    due_at: float
    came_at: float
    admitted: asyncio.Future[None] = field(compare=False)


class Entrance:
    """Used only on the event loop."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._line: list[_Place] = []
        self._inside: set[asyncio.Future[None]] = set()
        self._present_wait = 0.0
        self._stall: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def admitted(self) -> AsyncIterator[None]:
        now, admitted = time.monotonic(), asyncio.get_running_loop().create_future()
        heappush(self._line, _Place(now + random.random() * _SHUFFLE * self._present_wait, now, admitted))
        self._let_in()
        try:
            await admitted
            yield
        finally:
            self._inside.discard(admitted)
            self._move_on()

    def _move_on(self) -> None:
        if self._stall:
            self._stall.cancel()
            self._stall = None
        self._let_in()

    def _let_in(self) -> None:
        while self._line and len(self._inside) < self._at_once:
            place = heappop(self._line)
            self._present_wait = time.monotonic() - place.came_at
            if not place.admitted.cancelled():
                place.admitted.set_result(None)
                self._inside.add(place.admitted)
        if self._line and not self._stall:
            self._stall = asyncio.get_running_loop().call_later(STALLED_SECONDS, self._pass_the_stalled)

    def _pass_the_stalled(self) -> None:
        self._inside.clear()
        self._move_on()
