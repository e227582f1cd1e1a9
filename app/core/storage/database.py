"""Connections and transactions, for SQLite and Postgres."""

import logging
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from select import POLLIN, poll
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, func, select
from sqlalchemy.pool import ConnectionPoolEntry

from app.core.arguments.jsontext import compact
from app.core.arguments.warnings import warn
from app.core.errors import Conflict, Unavailable
from app.core.settings import Settings
from app.core.storage.bus import Bus
from app.core.storage.session import Session, lock_number
from app.core.storage.write_turns import WriteTurns, driver_of
from app.core.times import Clock
from app.core.wiring import Wiring

log = logging.getLogger(__name__)

# The two pools below, and the connection that listens for wake-ups.
POSTGRES_CONNECTIONS = 25
_WAIT_SECONDS = 30
_STEADY_USE_SECONDS = 1
_PURGE_ATTEMPTS = 20
# Without `fullfsync`, a sync on macOS stops at the drive's cache. `secure_delete` overwrites what is deleted, so that a
# purged secret leaves the file.
_SQLITE_PRAGMAS = ("fullfsync=ON", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON")
# A reader's cache, 2 MB by default, is emptied by every write anyway, and the system's cache has the same pages.
_READER_PRAGMAS = ("query_only=ON", "cache_size=-500")
# Postgres's codes for a read-only database or standby, and for a role that has lost its right to write.
_MAY_NOT_WRITE = ("25006", "42501")


def _engine(url: URL, **options: Any) -> Engine:
    # Parameters are users' content, and must stay out of error messages and logs.
    return create_engine(
        url, json_serializer=compact, hide_parameters=True, pool_timeout=_WAIT_SECONDS, pool_use_lifo=True, **options
    )


def _postgres_engine(url: URL, **options: Any) -> Engine:
    # Importing psycopg takes time and memory that a SQLite server does not need to spend.
    from app.core.storage.pipeline import PipelinedConnection

    engine = _engine(url, connect_args={"connect_timeout": 5}, **options)

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, arguments: list[Any], named: dict[str, Any]) -> Any:
        connection = PipelinedConnection.connect(*arguments, **named)
        # With psycopg's own 100, a dashboard's statements push out those of searches and jobs.
        connection.prepared_max = 400
        return connection

    @event.listens_for(engine, "checkout")
    def check_alive(connection: Any, record: ConnectionPoolEntry, _proxy: object) -> None:
        """Or the first call after a restart of Postgres would get a dead connection, and fail.

        A ping is a round trip, so a connection in steady use gets one only if Postgres has said something or hung up.
        """
        now = time.monotonic()
        was_idle, record.info["taken_at"] = now - record.info.get("taken_at", now) > _STEADY_USE_SECONDS, now
        try:
            if was_idle or _has_input(connection.fileno()):
                engine.dialect.do_ping(connection)
        except engine.dialect.loaded_dbapi.Error as error:
            raise exc.InvalidatePoolError from error

    return engine


def _has_input(socket: int) -> bool:
    poller = poll()
    poller.register(socket, POLLIN)
    return bool(poller.poll(0))


def _sqlite_engine(url: URL, *pragmas: str, **pool: int) -> Engine:
    engine = _engine(url, connect_args={"isolation_level": None, "timeout": 10, "cached_statements": 512}, **pool)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        for pragma in (*_SQLITE_PRAGMAS, *pragmas):
            connection.execute(f"PRAGMA {pragma}")

    return engine


@contextmanager
def storage_errors() -> Iterator[None]:
    """Turn the database's failures into errors that tell the caller what to do."""
    try:
        yield
    except exc.IntegrityError as error:
        log.warning("A write lost a race: %s", type(error.orig).__name__)
        raise Conflict("Another call changed the same thing at the same moment. Try again.") from error
    except (exc.OperationalError, exc.InterfaceError, exc.TimeoutError, sqlite3.OperationalError) as error:
        log.warning("The database is unavailable: %s", str(getattr(error, "orig", error)).partition("\n")[0])
        raise Unavailable("The database is unavailable or full. Try again shortly.") from error
    except exc.DBAPIError as error:
        if getattr(error.orig, "sqlstate", None) not in _MAY_NOT_WRITE:
            raise
        log.warning("The database is read-only: %s", str(error.orig).partition("\n")[0])
        raise Unavailable("The database is read-only at present. Try again shortly.") from error


class Database:
    def __init__(self, settings: Settings, clock: Clock, bus: Bus, wiring: Wiring) -> None:
        self._settings, self._clock, self._bus, self._wiring = settings, clock, bus, wiring
        url = settings.engine_url
        self.is_postgres = url.get_backend_name() == "postgresql"
        if self.is_postgres:
            self.engine = self._reader = _postgres_engine(url, pool_size=16, max_overflow=4)
            self._glancer = _postgres_engine(url, pool_size=4, max_overflow=0, isolation_level="AUTOCOMMIT")
        else:
            self.engine = _sqlite_engine(url, pool_size=1, max_overflow=1)
            self._reader = self._glancer = _sqlite_engine(url, *_READER_PRAGMAS, pool_size=8, max_overflow=-1)
        self._turns = WriteTurns(self.engine, _WAIT_SECONDS)
        # Counts the writes that the storage refused, for the readiness check.
        self.failed_writes = 0
        # Calling one makes a backup or an export let go of its snapshot.
        self.long_reads: set[Callable[[], None]] = set()
        self._holds_erased_pages = False

    @property
    def name(self) -> str:
        return self.engine.dialect.name

    @contextmanager
    def read(self, *, snapshot: bool = False) -> Iterator[Session]:
        """A transaction that takes no write lock. With `snapshot`, its statements see one moment on Postgres too."""
        with storage_errors(), Session(self._reader, self._settings, self._wiring, self._clock()) as session:
            if not self.is_postgres:
                driver_of(session.held_connection).execute("BEGIN")
            elif snapshot:
                session.connection(execution_options={"isolation_level": "REPEATABLE READ"})
            yield session
            if self.is_postgres and session.in_transaction():
                # Closing would roll back, on which psycopg forgets every statement the connection has prepared.
                session.connection().commit()

    @contextmanager
    def glance(self) -> Iterator[Connection]:
        """For one prepared statement that needs no transaction around it."""
        with storage_errors(), self._glancer.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, brief: bool = False) -> Iterator[Session]:
        """A transaction that commits when the block ends without an error. Never open one inside another.

        On SQLite, `brief` ones that wait for each other share a commit. Postgres groups its commits by itself.
        """
        begin = self._sharing_a_commit if brief and not self.is_postgres else self._with_own_commit
        with storage_errors():
            try:
                with begin() as session:
                    yield session
                    session.commit()
            except (exc.OperationalError, sqlite3.OperationalError):
                self.failed_writes += 1
                raise
        for topic in session.topics:
            self._bus.signal(topic)
        if session.has_erased and not self.is_postgres:
            self._holds_erased_pages = True
        if session.has_purged:
            self._finish_purge()
        elif self._holds_erased_pages:
            with suppress(Unavailable):
                self._drop_erased_pages(wait_ms=0)
        for callback in session.after_commit:
            callback()

    @contextmanager
    def alone(self, name: str) -> Iterator[bool]:
        """Take a lock across processes, and give False if another has it. It ends with the block or the process."""
        if not self.is_postgres:
            yield True
            return
        with storage_errors(), self.engine.begin() as connection:
            yield bool(connection.scalar(select(func.pg_try_advisory_xact_lock(lock_number(name)))))

    def _finish_purge(self) -> None:
        """Waits for readers in short turns, between which others write."""
        for _ in range(_PURGE_ATTEMPTS):
            for release in self.long_reads.copy():
                release()
            if self.is_postgres or self._drop_erased_pages(wait_ms=100):
                return
            time.sleep(0.4)
        warn("Something is still reading the database file. What was purged leaves it when that ends.")

    def _drop_erased_pages(self, wait_ms: int) -> bool:
        """Empty SQLite's write-ahead log. While a reader needs the old pages this fails, and later writes try again."""
        with storage_errors(), self._turn_to_write(), self.engine.connect() as connection:
            usual = connection.exec_driver_sql("PRAGMA busy_timeout").scalar()
            connection.exec_driver_sql(f"PRAGMA busy_timeout={wait_ms}")
            try:
                self._holds_erased_pages = bool(connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar())
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={usual}")
            return not self._holds_erased_pages

    def close(self) -> None:
        for engine in (self._glancer, self._reader, self.engine):
            engine.dispose()

    @contextmanager
    def _with_own_commit(self) -> Iterator[Session]:
        with self._turn_to_write(), Session(self.engine, self._settings, self._wiring, self._clock()) as session:
            if not self.is_postgres:
                driver_of(session.held_connection).execute("BEGIN IMMEDIATE")
            yield session

    @contextmanager
    def _sharing_a_commit(self) -> Iterator[Session]:
        with (
            self._turns.shared() as (connection, follows_others),
            Session(self.engine, self._settings, self._wiring, self._clock()) as session,
        ):
            session.join(connection, follows_others=follows_others)
            yield session

    def _turn_to_write(self) -> AbstractContextManager[None]:
        return nullcontext() if self.is_postgres else self._turns.alone()
