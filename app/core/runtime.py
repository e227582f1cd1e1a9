"""What one running Orbit holds: settings, clock, database, wake-ups and the features' long-lived parts."""

import asyncio
import contextvars
import logging
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from app.core.entrance import Entrance
from app.core.errors import OrbitError
from app.core.settings import Settings
from app.core.storage.bus import Bus
from app.core.storage.database import Database
from app.core.storage.session import Session
from app.core.times import Clock, system_clock
from app.core.traffic import Traffic
from app.core.wiring import Wiring

log = logging.getLogger(__name__)

T = TypeVar("T")
P = ParamSpec("P")

_WRITTEN_TOGETHER = 16


class Runtime:
    def __init__(self, settings: Settings, clock: Clock = system_clock, wiring: Wiring | None = None) -> None:
        self.settings = settings
        self.clock = clock
        self.wiring = wiring or Wiring()
        self.bus = self._open_bus()
        self.database = Database(settings, clock, self.bus, self.wiring)
        self.stopping = threading.Event()
        # On Postgres a call waits for each statement's answer, so a few run side by side. On SQLite they take turns,
        # and enough are let in for writers to share a commit.
        self.traffic = Traffic(self.stopping, takes_turns=not self.database.is_postgres)
        self.entrance = Entrance(at_once=4 if self.database.is_postgres else 8)
        self._components: dict[Callable[..., Any], Any] = {}
        self._components_guard = threading.RLock()
        # Separate pools, so that reads never queue behind writers that wait for a lock.
        self._readers = ThreadPoolExecutor(4, "orbit-read")
        # On SQLite one of them works at a time, and the rest wait for their turn or for a commit that they share.
        self._writers = ThreadPoolExecutor(6 if self.database.is_postgres else 8, "orbit-write")
        self._preparers = ThreadPoolExecutor(4, "orbit-prepare")
        self._afterthoughts = ThreadPoolExecutor(1, "orbit-later")
        self._unwritten: deque[Callable[[Session], object]] = deque()

    def component(self, factory: Callable[["Runtime"], T]) -> T:
        """This runtime's one instance of a long-lived part, made on first use. Its `close`, if any, runs at the end."""
        if factory not in self._components:
            with self._components_guard:
                if factory not in self._components:
                    self._components[factory] = factory(self)
        return cast(T, self._components[factory])

    def read(self, service: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call one service in a reading transaction of its own."""
        with self.database.read() as session:
            return service(session, *args, **kwargs)

    def write(self, service: Callable[Concatenate[Session, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call one service in a writing transaction of its own, and commit."""
        with self.database.write() as session:
            return service(session, *args, **kwargs)

    async def in_thread(self, work: Callable[[], T], *, writes: bool = False) -> T:
        pool = self._writers if writes else self._readers
        return await asyncio.get_running_loop().run_in_executor(pool, contextvars.copy_context().run, work)

    async def in_transaction(self, service: Callable[[Session], T]) -> T:
        """`write`, for async code."""
        return await self.in_thread(partial(self.write, service), writes=True)

    async def prepare_then_write(self, prepare: Callable[[], Callable[[], T]]) -> T:
        """Run `prepare`, whose thread hands the transaction that it returns straight to a writer."""
        done: Future[T] = Future()
        done.set_running_or_notify_cancel()

        def run(step: Callable[[], object]) -> None:
            try:
                step()
            except BaseException as error:
                done.set_exception(error)

        def hand_over() -> None:
            transaction = prepare()
            self._writers.submit(contextvars.copy_context().run, run, lambda: done.set_result(transaction()))

        self._preparers.submit(contextvars.copy_context().run, run, hand_over)
        return await asyncio.wrap_future(done)

    def write_later(self, work: Callable[[Session], object]) -> None:
        """Bookkeeping that a reading call must not wait for. It is not acknowledged to anyone, so it may be lost."""
        self._unwritten.append(work)
        self._afterthoughts.submit(self._write_what_waits)

    def _write_what_waits(self) -> None:
        """SQLite's one lock comes to this thread too seldom under load, so it writes several at each turn."""
        most = 1 if self.database.is_postgres else _WRITTEN_TOGETHER
        waiting = [self._unwritten.popleft() for _ in range(min(most, len(self._unwritten)))]
        if len(waiting) > 1:
            # If one fails, each is tried by itself below.
            with suppress(Exception):
                self._write_together(waiting)
                return
        for work in waiting:
            try:
                self._write_together([work])
            except OrbitError as error:
                log.warning("Could not record a read: %s", error.detail)
            except Exception:
                log.exception("Could not record a read.")

    def _write_together(self, works: list[Callable[[Session], object]]) -> None:
        with self.database.write(brief=True) as session:
            for work in works:
                work(session)
                session.flush()

    def settle(self) -> None:
        """Wait for what `write_later` has been given so far. Not from inside a transaction."""
        self._afterthoughts.submit(lambda: None).result()

    def begin_stopping(self) -> None:
        """Tell long waits and background loops to end."""
        self.stopping.set()
        self.bus.wake_all()

    def close(self) -> None:
        self.begin_stopping()
        for pool in (self._readers, self._preparers, self._writers, self._afterthoughts):
            pool.shutdown()
        for component in reversed(self._components.values()):
            if hasattr(component, "close"):
                component.close()
        self.bus.close()
        self.database.close()

    def _open_bus(self) -> Bus:
        if not self.settings.database_url:
            return Bus()
        # Importing psycopg takes time and memory that a SQLite server does not need to spend.
        from app.core.storage.postgres_bus import PostgresBus

        return PostgresBus(self.settings.engine_url)
