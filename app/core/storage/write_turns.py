"""SQLite's one writer. Writers take turns, and those that queue up behind one another share a commit.

Each of those works inside a savepoint, so one that fails undoes only its own work. None returns before the commit.
"""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Engine, exc

from app.core.errors import Unavailable

# No writer joins a transaction that is older than this, since the first one is waiting for its answer.
_GATHER_SECONDS = 0.05


@dataclass
class _Group:
    connection: Connection
    began_at: float = field(default_factory=time.monotonic)
    # Whether a writer has finished its work, and counts on the commit.
    has_work: bool = False
    failure: BaseException | None = None
    ended: threading.Event = field(default_factory=threading.Event)


def driver_of(connection: Connection) -> Any:
    return connection.connection.driver_connection


class WriteTurns:
    def __init__(self, engine: Engine, wait_seconds: float) -> None:
        self._engine, self._wait_seconds = engine, wait_seconds
        # Writers left to SQLite's busy timeout starve one another, so they queue here.
        self._turn = threading.Lock()
        self._ready_to_share: set[int] = set()
        # The open transaction. Only the thread whose turn it is touches it.
        self._group: _Group | None = None

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For work that may be long, or is no transaction. Whatever came before it has been committed."""
        self._take_turn()
        try:
            self._end_group()
            yield
        finally:
            self._turn.release()

    @contextmanager
    def shared(self) -> Iterator[tuple[Connection, bool]]:
        """A connection in a transaction, and whether that holds others' work, which the block must not roll back."""
        self._ready_to_share.add(me := threading.get_ident())
        try:
            self._take_turn()
        finally:
            self._ready_to_share.remove(me)
        group = None
        try:
            group = self._group = self._group or self._begin()
            yield group.connection, group.has_work
            group.has_work = True
        except (exc.OperationalError, sqlite3.OperationalError) as error:
            # The storage has failed, so there is no telling whether the block's work was undone.
            if group:
                group.failure = error
            raise
        finally:
            try:
                if group and not self._is_worth_sharing(group):
                    self._end_group()
            finally:
                self._turn.release()
            # A refusal waits too: it may rest on what the others wrote, as the answer to a repeated request does.
            if group and group.has_work:
                self._wait_for_commit(group)

    def _take_turn(self) -> None:
        if not self._turn.acquire(timeout=self._wait_seconds):
            raise Unavailable("The database is busy with a long write. Try again shortly.")

    def _begin(self) -> _Group:
        connection = self._engine.connect()
        try:
            connection.begin()
            driver_of(connection).execute("BEGIN IMMEDIATE")
        except BaseException:
            connection.close()
            raise
        return _Group(connection)

    def _is_worth_sharing(self, group: _Group) -> bool:
        is_young = time.monotonic() - group.began_at < _GATHER_SECONDS
        return bool(self._ready_to_share) and group.has_work and is_young and _is_intact(group)

    def _end_group(self) -> None:
        group, self._group = self._group, None
        if group is None:
            return
        try:
            with group.connection as connection:
                driver = driver_of(connection)
                try:
                    if group.has_work and _is_intact(group):
                        connection.commit()
                    else:
                        group.failure = group.failure or sqlite3.OperationalError("the transaction was rolled back")
                finally:
                    # A commit that fails may leave the transaction open.
                    driver.rollback()
        except BaseException as error:
            group.failure = error
        finally:
            group.ended.set()

    def _wait_for_commit(self, group: _Group) -> None:
        while not group.ended.wait(_GATHER_SECONDS):
            # The writer that was next may have given up waiting.
            if self._turn.acquire(blocking=False):
                try:
                    self._end_group()
                finally:
                    self._turn.release()
        if group.failure:
            raise group.failure


def _is_intact(group: _Group) -> bool:
    """On some errors, such as a full disk, SQLite rolls the whole transaction back by itself."""
    connection = group.connection
    is_open = connection.in_transaction() and not connection.invalidated and driver_of(connection).in_transaction
    return is_open and group.failure is None
