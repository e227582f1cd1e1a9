"""What a call costs: its time, or the work that SQLite does for it, which no other load on the machine changes."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any

from sqlalchemy import Pool, event

_STEPS_AT_ONCE = 100


class Clock:
    unit = "ms"

    def __init__(self) -> None:
        self.readings: defaultdict[str, list[float]] = defaultdict(list)

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.readings[name].append((time.perf_counter() - started) * 1000)


class Steps:
    """Counts the instructions of SQLite's virtual machine, on every connection of this process."""

    unit = "steps"

    def __init__(self) -> None:
        self.readings: defaultdict[str, list[float]] = defaultdict(list)
        # For each call, the statement that took the most steps.
        self.heaviest: dict[str, str] = {}
        self._steps, self._statement = Counter[str](), ""

    @contextmanager
    def __call__(self, name: str) -> Iterator[None]:
        self._steps.clear()
        event.listen(Pool, "checkout", self._watch)
        try:
            yield
        finally:
            event.remove(Pool, "checkout", self._watch)
        self.readings[name].append(self._steps.total())
        self.heaviest[name] = " ".join(max(self._steps, key=self._steps.__getitem__, default="").split())

    def _watch(self, connection: Connection, *_: Any) -> None:
        connection.set_trace_callback(self._begin)
        connection.set_progress_handler(self._count, _STEPS_AT_ONCE)

    def _begin(self, statement: str) -> None:
        self._statement = statement[:2000]

    def _count(self) -> None:
        self._steps[self._statement] += _STEPS_AT_ONCE
