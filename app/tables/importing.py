"""Importing a file. All the thinking is done with no lock held; then its outcome is stored."""

import marshal
import tempfile
from collections.abc import Callable, Iterator
from functools import partial

from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.entries.attachments import check_attachable
from app.runs.acting import as_owner, owner_in
from app.tables import staging
from app.tables.models import Table
from app.tables.modes import Batch
from app.tables.new_rows import only_new
from app.tables.overwrites import Overwrites
from app.tables.plans import Plan, draft_of
from app.tables.schemas import TableImport, WriteOptions, Written
from app.tables.service import find_table, get_table, owners_project
from app.tables.sheets.reader import read_file
from app.tables.store import Step, take
from app.tables.writing import begin_version, change_rows, end_write, hold_or_create, new_table, next_version

# What is stored in a single transaction.
_STEPS_AT_ONCE, _BYTES_AT_ONCE = 10, 2 * 1024**2
# How often a small import starts over because the table was written meanwhile, before it closes the table to writes.
_ATTEMPTS = 5


def import_file(
    runtime: Runtime, owner: Owner, ref: str, data: bytes, options: TableImport, *, always_ask: bool = False
) -> Written:
    """`replace` and `delete` say outright that stored rows go, so only `always_ask` has them confirmed."""
    asks = always_ask or bool(options.confirm) or options.mode not in ("replace", "delete")
    with runtime.component(staging.import_turn), tempfile.SpooledTemporaryFile(_BYTES_AT_ONCE) as spool:
        with runtime.database.read() as session:
            table = find_table(session, owners_project(session, owner, options.project), ref)
        batch = read_file(data, options, options.key or (table.key if table else None))
        batch.check()
        return _Import(runtime, owner, ref, batch, options, asks, spool).run()


class _Import:
    def __init__(
        self,
        runtime: Runtime,
        owner: Owner,
        ref: str,
        batch: Batch,
        options: TableImport,
        asks: bool,
        spool: "tempfile.SpooledTemporaryFile[bytes]",
    ) -> None:
        self._runtime, self._owner, self._ref, self._batch = runtime, owner, ref, batch
        self._options, self._asks, self._spool = options, asks, spool
        self._write: WriteOptions = options.model_copy(update={"mode": "append"}) if options.mode == "new" else options
        # The size of each step in the spool.
        self._sizes: list[int] = []

    def run(self) -> Written:
        for _ in range(_ATTEMPTS):
            self._plan(self._find)
            if len(self._sizes) > _STEPS_AT_ONCE or sum(self._sizes) > _BYTES_AT_ONCE:
                break
            with self._runtime.database.write() as session:
                if self._fits(table := self._hold(session)):
                    for step in self._steps():
                        step(session)
                    return self._finish(session, table)
                session.rollback()
        return self._run_in_turns()

    def _run_in_turns(self) -> Written:
        with staging.staging(self._runtime) as mark:
            with self._runtime.database.write() as session:
                table = self._hold(session)
                table.importing = mark
            if not self._fits(table):
                closed = draft_of(table)
                closed.importing = None
                self._plan(lambda _: closed)
            staging.in_turns(self._runtime, table.id, mark, self._steps())
            with self._runtime.database.write() as session:
                table = staging.hold_marked(session, table.id, mark)
                table.importing = None
                return self._finish(session, table)

    def _find(self, session: Session) -> Table:
        project = owners_project(session, self._owner, self._options.project)
        if self._options.mode == "delete":
            return get_table(session, self._owner, project, self._ref)
        return find_table(session, project, self._ref) or new_table(session, as_owner(self._owner, project), self._ref)

    def _plan(self, find: Callable[[Session], Table]) -> None:
        self._spool.seek(0)
        self._sizes = []
        with self._runtime.database.read(snapshot=True) as session:
            table = find(session)
            if self._options.entry_id:
                check_attachable(session, as_owner(self._owner), self._options.entry_id)
            next_version(draft := draft_of(table), self._options.expected_version)
            batch = self._batch
            if self._options.mode == "new":
                batch = only_new(session, table, batch, self._options.key)
            overwrites = Overwrites(draft)
            self._planned = Plan(session, draft, overwrites.note if self._asks else lambda *_: None, self._keep)
            self._mode, self._counts = change_rows(self._planned, batch, self._write)
            self._counts.skipped += len(self._batch.rows) - len(batch.rows)
            overwrites.require_consent(session, self._options.confirm)

    def _keep(self, step: Step) -> None:
        self._sizes.append(self._spool.write(marshal.dumps(tuple(step))))

    def _steps(self) -> Iterator[Callable[[Session], None]]:
        self._spool.seek(0)
        return (partial(take, step=Step(*marshal.loads(self._spool.read(size)))) for size in self._sizes)

    def _hold(self, session: Session) -> Table:
        actor = owner_in(session, self._owner, self._options.project)
        draft = self._planned.table
        table = hold_or_create(session, actor, self._ref, draft.id if draft.version == 1 else None)
        next_version(draft_of(table), self._options.expected_version)
        return table

    def _fits(self, table: Table) -> bool:
        """Whether the table is still as it was when the plan was made."""
        return (table.id, table.version + 1) == (self._planned.table.id, self._planned.table.version)

    def _finish(self, session: Session, table: Table) -> Written:
        store, draft = begin_version(session, table, None), self._planned.table
        table.key, table.columns = draft.key, draft.columns
        table.row_count, table.last_position = draft.row_count, draft.last_position
        store.touched, store.is_large = self._planned.touched, sum(self._sizes) > _BYTES_AT_ONCE
        return end_write(session, as_owner(self._owner, table.project), store, self._write, self._mode, self._counts)
