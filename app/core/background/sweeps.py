"""Sweeps: periodic looks at the database for what did not happen. Each is safe to run at any time, and twice."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from app.core.feed.publishing import Happening, publish
from app.core.runtime import Runtime
from app.core.storage.state import get_time, set_time

SweepFunction = Callable[[Runtime], None]

_LAST_AWAKE = "last_awake_at"
_MARK_EVERY = timedelta(seconds=20)
_ABSENCE = timedelta(seconds=60)


@dataclass(frozen=True)
class Sweep:
    name: str
    seconds: float
    function: SweepFunction


SWEEPS: dict[str, Sweep] = {}


def sweep(*, seconds: float) -> Callable[[SweepFunction], SweepFunction]:
    def register(function: SweepFunction) -> SweepFunction:
        SWEEPS[function.__name__] = Sweep(function.__name__, seconds, function)
        return function

    return register


def run_sweep(runtime: Runtime, name: str) -> None:
    with runtime.database.alone(f"sweep:{name}") as ours:
        if ours:
            SWEEPS[name].function(runtime)


class Presence:
    """Notices that Orbit was down or asleep, or that its clock jumped, before any sweep can blame an agent."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._marked_at: datetime | None = None
        self._guard = threading.Lock()

    def mark(self) -> None:
        with self._guard:
            if self._marked_at and abs(self._runtime.clock() - self._marked_at) < _MARK_EVERY:
                return
            with self._runtime.database.write() as session:
                session.lock(_LAST_AWAKE)
                last = get_time(session, _LAST_AWAKE)
                set_time(session, _LAST_AWAKE, session.now)
                if last and abs(session.now - last) > _ABSENCE:
                    since = {"since": last.isoformat()}
                    publish(session, Happening("orbit.resumed", "Orbit is back after being down or asleep", data=since))
            self._marked_at = session.now
