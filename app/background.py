"""The threads that work off jobs and run sweeps."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from apscheduler.triggers.base import BaseTrigger

from app.core.background.jobs import JobKind, Loop, surviving, work_once
from app.core.background.sweeps import Sweep, run_sweep
from app.core.principal import ORBIT
from app.core.runtime import Runtime
from app.core.storage.state import get_time, set_time
from app.core.times import system_clock
from app.events import OrbitResumed, publish

if TYPE_CHECKING:
    from apscheduler.schedulers.background import BackgroundScheduler

_LOOK_AGAIN_SECONDS = 2
_GATHER_SECONDS = 0.05
_LONGEST_DELAY_SECONDS = 0.5
_LAST_AWAKE = "last_awake_at"
_MARK_EVERY = timedelta(seconds=20)
_ABSENCE = timedelta(seconds=60)


@contextmanager
def running_in_background(runtime: Runtime) -> Iterator[None]:
    loops = runtime.wiring.of(Loop).values()
    threads = [threading.Thread(target=loop.function, args=(runtime,), name=loop.name, daemon=True) for loop in loops]
    if runtime.settings.run_jobs:
        threads += [
            threading.Thread(target=_work, args=(runtime, kind), name=kind.topic, daemon=True)
            for kind in runtime.wiring.of(JobKind).values()
        ]
    with surviving("Marking Orbit awake"):
        runtime.component(Presence).mark()
    scheduler = _sweep_scheduler(runtime)
    threads.append(threading.Thread(target=_watch_clock, args=(runtime, scheduler), name="clock", daemon=True))
    for thread in threads:
        thread.start()
    scheduler.start()
    try:
        yield
    finally:
        runtime.begin_stopping()
        scheduler.shutdown()
        for thread in threads:
            thread.join(timeout=5)


def _work(runtime: Runtime, kind: JobKind) -> None:
    signalled = threading.Event()
    with runtime.bus.subscribed(kind.topic, signalled.set):
        while not runtime.stopping.is_set():
            if kind.indexing:
                # The call that queued the job is usually followed by another, such as the run's close.
                runtime.traffic.wait_for_a_lull(_LONGEST_DELAY_SECONDS)
            signalled.clear()
            with surviving(f"The {kind.name} queue"):
                while not runtime.stopping.is_set() and work_once(runtime, kind):
                    pass
            if not runtime.stopping.wait(_GATHER_SECONDS):
                signalled.wait(_LOOK_AGAIN_SECONDS)


def _sweep_scheduler(runtime: Runtime) -> "BackgroundScheduler":
    # Importing it reads every installed package's entry points, which the first callers need not wait for.
    from apscheduler.executors.pool import ThreadPoolExecutor
    from apscheduler.schedulers.background import BackgroundScheduler

    def run(name: str) -> None:
        with surviving(f"The {name} sweep"):
            runtime.component(Presence).mark()
            run_sweep(runtime, name)

    # No misfire limit: after a laptop sleeps, each sweep runs once, however late.
    scheduler = BackgroundScheduler(
        timezone="UTC",
        executors={"default": ThreadPoolExecutor(3)},
        job_defaults={"coalesce": True, "misfire_grace_time": None},
    )
    for each in runtime.wiring.of(Sweep).values():
        scheduler.add_job(run, _Every(timedelta(seconds=each.seconds)), [each.name], next_run_time=system_clock())
    return scheduler


@dataclass(frozen=True)
class _Every(BaseTrigger):  # type: ignore[misc]
    """Counts from now. The interval trigger lists each missed turn, millions of them after a jump of months."""

    interval: timedelta

    def get_next_fire_time(self, _previous: datetime | None, now: datetime) -> datetime:
        return now + self.interval


def _watch_clock(runtime: Runtime, scheduler: "BackgroundScheduler") -> None:
    """The scheduler plans by the wall clock, so one that is set back would hold every sweep for as long."""
    while not runtime.stopping.wait(_LOOK_AGAIN_SECONDS):
        with surviving("Planning the sweeps again"):
            for job in scheduler.get_jobs():
                if job.next_run_time > system_clock() + job.trigger.interval:
                    job.modify(next_run_time=system_clock())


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
                    said = "Orbit is back after being down or asleep"
                    publish(session, OrbitResumed(ORBIT, said, since=last.isoformat()))
            self._marked_at = session.now
