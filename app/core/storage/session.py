"""The session that services work on: one transaction. `now` is the time at which it began."""

import hashlib
from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Engine, orm
from sqlalchemy.dialects import postgresql, sqlite

from app.core.errors import Invalid
from app.core.settings import Settings
from app.core.times import moment
from app.core.wiring import Wiring


def lock_number(name: str) -> int:
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), signed=True)


class Session(orm.Session):
    def __init__(self, engine: Engine, settings: Settings, wiring: Wiring, now: datetime) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.settings, self.wiring, self.now = settings, wiring, now
        self.is_postgres = engine.dialect.name == "postgresql"
        # Set by a purge, so that after the commit its text leaves SQLite's write-ahead log too.
        self.has_erased = False
        # The owner waits for that, so backups and exports must let go of their snapshots.
        self.has_purged = False
        self.topics: set[str] = set()
        self.after_commit: list[Callable[[], object]] = []
        self.kept: list[object] = []
        # It shares a commit with earlier calls, and sees their work, which may yet be lost with its own.
        self.sees_uncommitted = False
        self._joined: Connection | None = None

    def join(self, connection: Connection, *, follows_others: bool) -> None:
        """Work in this connection's transaction, and leave the commit to its owner."""
        self._joined, self.sees_uncommitted = connection, follows_others
        self.join_transaction_mode = "create_savepoint" if follows_others else "rollback_only"

    def get_bind(self, *args: Any, **kwargs: Any) -> Engine | Connection:
        return self._joined or super().get_bind(*args, **kwargs)

    @cached_property
    def held_connection(self) -> Connection:
        return self.connection()

    def signal(self, topic: str) -> None:
        """Wake whoever waits on this topic, in any process, once the transaction has committed."""
        self.topics.add(topic)

    def lock(self, name: str) -> None:
        """Lock a name until the commit, to guard a row that may not exist yet. SQLite's one writer needs no lock."""
        if self.is_postgres:
            self.held_connection.exec_driver_sql("SELECT pg_advisory_xact_lock(%s)", (lock_number(name),))

    def upsert(self, table: Any) -> postgresql.Insert | sqlite.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return postgresql.insert(table) if self.is_postgres else sqlite.insert(table)

    def moment(self, text: str | None, *, end_of_day: bool = False, ahead: bool = False) -> datetime | None:
        """`ahead` is for a time that is still to come, where `7d` means in seven days."""
        try:
            return moment(text, self.settings.zone, end_of_day=end_of_day, now=self.now, ahead=ahead) if text else None
        except ValueError as error:
            raise Invalid(f"{error}.") from None
