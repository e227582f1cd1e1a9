"""The threads that work off jobs and run sweeps."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger

from app.core.background.jobs import JOB_KINDS, JobKind, work_once
from app.core.background.sweeps import SWEEPS, Presence, run_sweep
from app.core.errors import Unavailable
from app.core.runtime import Runtime
from app.core.times import system_clock

log = logging.getLogger(__name__)

Loop = Callable[[Runtime], None]

_LOOK_AGAIN_SECONDS = 2
_GATHER_SECONDS = 0.05
_loops: list[Loop] = []


def background_loop(loop: Loop) -> Loop:
    """Run a function on a thread of its own, from the start. It must return once `runtime.stopping` is set."""
    _loops.append(loop)
    return loop


@contextmanager
def surviving(what: str) -> Iterator[None]:
    """Log a failure and carry on: background work outlives any one fault."""
    try:
        yield
    except Unavailable:
        pass  # Logged where it was raised.
    except Exception:
        log.exception("%s failed.", what)


@contextmanager
def running_in_background(runtime: Runtime) -> Iterator[None]:
    threads = [threading.Thread(target=loop, args=(runtime,), name=loop.__name__, daemon=True) for loop in _loops]
    if runtime.settings.run_jobs:
        threads += [
            threading.Thread(target=_work, args=(runtime, kind), name=kind.topic, daemon=True)
            for kind in JOB_KINDS.values()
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
            signalled.clear()
            with surviving(f"The {kind.name} queue"):
                while not runtime.stopping.is_set() and work_once(runtime, kind):
                    pass
            if not runtime.stopping.wait(_GATHER_SECONDS):
                signalled.wait(_LOOK_AGAIN_SECONDS)


def _sweep_scheduler(runtime: Runtime) -> BackgroundScheduler:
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
    for each in SWEEPS.values():
        scheduler.add_job(run, _Every(timedelta(seconds=each.seconds)), [each.name], next_run_time=system_clock())
    return scheduler


@dataclass(frozen=True)
class _Every(BaseTrigger):  # type: ignore[misc]
    """Counts from now. The interval trigger lists each missed turn, millions of them after a jump of months."""

    interval: timedelta

    def get_next_fire_time(self, _previous: datetime | None, now: datetime) -> datetime:
        return now + self.interval


def _watch_clock(runtime: Runtime, scheduler: BackgroundScheduler) -> None:
    """The scheduler plans by the wall clock, so one that is set back would hold every sweep for as long."""
    while not runtime.stopping.wait(_LOOK_AGAIN_SECONDS):
        with surviving("Planning the sweeps again"):
            for job in scheduler.get_jobs():
                if job.next_run_time > system_clock() + job.trigger.interval:
                    job.modify(next_run_time=system_clock())
