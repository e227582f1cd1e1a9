"""A Postgres connection that sends several statements in one round trip.

A statement whose answer nobody waits for stays in a queue, and leaves with the next statement or with the commit.
Postgres runs them in the order in which they were given, so only the moment at which an error is raised changes.

This drives libpq's pipeline mode through `psycopg.pq`. With psycopg's own `pipeline()`, eight small statements take
465 µs instead of 215.
"""

import re
from dataclasses import dataclass, field
from itertools import count
from select import POLLIN, POLLOUT, poll
from typing import Any, Self

import psycopg
from psycopg import abc
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ExecStatus, TransactionStatus
from psycopg.pq.abc import PGresult

_MOST_QUEUED = 50
_SUCCEEDED = (ExecStatus.COMMAND_OK, ExecStatus.TUPLES_OK)
# After these, psycopg has Postgres forget every prepared statement, and so ours too.
_CHANGES_THE_SCHEMA = re.compile("DROP|ALTER|ROLLBACK|DISCARD|DEALLOCATE")
_numbers = count()


@dataclass(slots=True)
class Sent:
    """A statement in the queue and, after the exchange, its answer."""

    sql: bytes
    converter: abc.Transformer
    values: Any
    types: Any
    formats: Any
    rows: list[Any] | None = None
    column_types: list[int] = field(default_factory=list)


class _Cursor(psycopg.Cursor[Any]):
    def execute(self, *args: Any, **options: Any) -> Self:
        super().execute(*args, **options)
        if isinstance(self.connection, PipelinedConnection) and _CHANGES_THE_SCHEMA.match(self.statusmessage or ""):
            self.connection.prepared_names.clear()
        return self


class PipelinedConnection(psycopg.Connection[Any]):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.cursor_factory = _Cursor
        # By a statement's text and the types of its values.
        self.prepared_names: dict[tuple[bytes, Any], bytes] = {}
        # By its text, a SELECT that was sent before it was needed, with its named values. Any write or lock ends them.
        self.read_ahead: dict[bytes, tuple[dict[str, Any], Sent]] = {}
        self._converters: dict[bytes, abc.Transformer] = {}
        self._queue: list[Sent] = []

    def send(self, sql: bytes, values: list[Any]) -> Sent:
        """Queue a statement whose parameters are `$1`, `$2` and so on."""
        if not sql.startswith(b"SELECT") or b" FOR " in sql:
            self.read_ahead.clear()
        if not (self._queue or self.autocommit) and self.pgconn.transaction_status == TransactionStatus.IDLE:
            level = f" ISOLATION LEVEL {self.isolation_level.name.replace('_', ' ')}" if self.isolation_level else ""
            self._add(f"BEGIN{level}".encode(), [])
        sent = self._add(sql, values)
        if self.autocommit or len(self._queue) >= _MOST_QUEUED:
            self.exchange()
        return sent

    def exchange(self) -> None:
        """Run what is queued, and raise its first error."""
        queue, self._queue = self._queue, []
        if not queue:
            return
        try:
            with self.lock:
                failure = self._collect(self._write(queue))
        except BaseException:
            # There is no telling which answers are still to come.
            self.close()
            raise
        if failure:
            self.read_ahead.clear()
            raise error_from_result(failure, self.info.encoding)

    def cursor(self, *args: Any, **options: Any) -> Any:
        """SQLAlchemy takes a new cursor for each of its statements, which must come after those in the queue."""
        self.read_ahead.clear()
        self.exchange()
        return super().cursor(*args, **options)

    def commit(self) -> None:
        self.read_ahead.clear()
        if not self._queue:
            return super().commit()
        self._add(b"COMMIT", [])
        try:
            return self.exchange()
        except psycopg.Error:
            # Postgres has skipped the commit, but SQLAlchemy takes the transaction for ended.
            if not self.closed:
                self.rollback()
            raise

    def rollback(self) -> None:
        """psycopg's own drops the prepared statements, so each refused call would have all of them planned again."""
        self.read_ahead.clear()
        self._queue.clear()
        if self.pgconn.transaction_status != TransactionStatus.IDLE:
            self._add(b"ROLLBACK", [])
            self.exchange()

    def _add(self, sql: bytes, values: list[Any]) -> Sent:
        if (converter := self._converters.get(sql)) is None:
            converter = self._converters[sql] = Transformer(self)
        dumped = converter.dump_sequence(values, [PyFormat.AUTO] * len(values))
        self._queue.append(sent := Sent(sql, converter, dumped, converter.types, converter.formats))
        return sent

    def _write(self, queue: list[Sent]) -> list[Sent | tuple[bytes, Any]]:
        """Returns what each answer will be for: a statement, or the preparing of one."""
        pgconn, expected = self.pgconn, list[Sent | tuple[bytes, Any]]()
        pgconn.enter_pipeline_mode()
        for sent in queue:
            if (name := self.prepared_names.get(key := (sent.sql, sent.types))) is None:
                name = self.prepared_names[key] = b"orbit_%d" % next(_numbers)
                pgconn.send_prepare(name, sent.sql, sent.types)
                expected.append(key)
            pgconn.send_query_prepared(name, sent.values, sent.formats)
            expected.append(sent)
        pgconn.pipeline_sync()
        while pgconn.flush():
            self._wait_for(POLLIN | POLLOUT)
        return expected

    def _collect(self, expected: list[Sent | tuple[bytes, Any]]) -> PGresult | None:
        """Returns the first failure. Postgres skips all that follows it."""
        failure = None
        for each in expected:
            # libpq ends each answer with None.
            result, _ = self._next_result(), self._next_result()
            if result is None:
                raise psycopg.OperationalError(self.pgconn.get_error_message())
            if result.status not in _SUCCEEDED:
                failure = failure or result
                if not isinstance(each, Sent):
                    del self.prepared_names[each]
            elif isinstance(each, Sent):
                _load(each, result)
        self._next_result()
        self.pgconn.exit_pipeline_mode()
        return failure

    def _next_result(self) -> PGresult | None:
        while self.pgconn.is_busy():
            self._wait_for(POLLIN)
        return self.pgconn.get_result()

    def _wait_for(self, events: int) -> None:
        """Not inside libpq, where no other thread could run meanwhile."""
        poller = poll()
        poller.register(self.pgconn.socket, events)
        poller.poll()
        self.pgconn.consume_input()


def _load(sent: Sent, result: PGresult) -> None:
    sent.rows = []
    if result.ntuples:
        sent.converter.set_pgresult(result)
        sent.rows = sent.converter.load_rows(0, result.ntuples, tuple)
        sent.column_types = list(map(result.ftype, range(result.nfields)))
        # The converter is kept, and should not keep a copy of the rows.
        result.clear()
