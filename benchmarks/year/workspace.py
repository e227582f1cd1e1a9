"""A workspace with a past, served from this process with nothing running in the background."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import httpx2
from fastapi import FastAPI
from sqlalchemy import text

from app.access.key_files import ensure_key_files
from app.briefing.periods import note_look
from app.core.background.sweeps import Sweep
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.entries.similar import Conclusions
from app.index.jobs import warm_up_search
from app.main import open_runtime
from app.serve import Server, listen
from benchmarks.busy_month import Writer
from benchmarks.serving import Storage
from benchmarks.year import sample
from benchmarks.year.copies import repeated
from web.demo import Demo, DemoClock

YEAR = timedelta(days=365)


@dataclass(frozen=True)
class Workspace:
    runtime: Runtime
    # Signed in, and with the owner's key.
    client: httpx2.Client
    writer: Writer
    app: FastAPI


def fill(storage: Storage, runs_a_year: int, months: int) -> None:
    length = YEAR * (sample.RUNS / runs_a_year)
    copies, clock = max(1, round(YEAR * (months / 12) / length)), DemoClock()
    with open_runtime(_settings(storage), clock) as runtime:
        ensure_key_files(runtime)
        demo = Demo(runtime, clock)
        team = sample.Team(demo)
        demo.ago(seconds=(length * copies).total_seconds() + 60)
        team.set_up()
        with repeated(runtime, copies, length):
            team.work(length)
        team.leave_work_waiting()
        runtime.write(note_look, clock() - timedelta(days=1), clock() - timedelta(days=2))
        if runtime.database.is_postgres:
            _vacuum(runtime)
        for sweep in runtime.wiring.of(Sweep).values():
            sweep.function(runtime)
        if runtime.database.is_postgres:
            _vacuum(runtime)


def _vacuum(runtime: Runtime) -> None:
    """What autovacuum would have done meanwhile."""
    with runtime.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.execute(text("VACUUM ANALYZE"))


def _settings(storage: Storage) -> Settings:
    models = {"embedding_model": "none", "conflict_model": "none"}
    return Settings(home=storage.home, database_url=storage.database_url, listen_port=0).model_copy(update=models)


@contextmanager
def served(storage: Storage) -> Iterator[Workspace]:
    settings, key = _settings(storage), (storage.home / "owner.key").read_text()
    with open_runtime(settings) as runtime, listen(settings) as listener:
        server = Server(runtime, background=False)
        warm_up_search.function(runtime)
        runtime.component(Conclusions)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            with httpx2.Client(base_url=settings.local_url, trust_env=False, timeout=600) as client:
                client.post("/sign-in", data={"key": key})
                client.headers["Authorization"] = f"Bearer {key}"
                yield Workspace(runtime, client, Writer(seed=2), server.config.app)  # type: ignore[arg-type]
        finally:
            server.should_exit = True
            thread.join()
