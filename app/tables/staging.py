"""Storing a large import in many short transactions, so that other writers get their turn.

While `Table.importing` is set, the rows of the next version pile up beside the current ones. Readers pass over them,
and other writes to that one table are told to try again. A last transaction makes them the table's new version. After
a failure or a crash they are taken out again.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Text, bindparam, cast, delete, select, update

from app.core.background.jobs import surviving
from app.core.background.sweeps import sweep
from app.core.errors import Conflict, Unavailable
from app.core.ids import new_id
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.tables.models import CURRENT, Table, TableRow, rows_before_import
from app.tables.store import RowStore, batches

_TURN_SECONDS = 0.1
# A lock that is taken again at once need not go to a thread that has waited for it.
_PAUSE_SECONDS = 0.01
_LOCK = "table_import"


def import_turn(_runtime: Runtime) -> threading.Lock:
    """A component. A process does one import at a time, which bounds its memory."""
    return threading.Lock()


@contextmanager
def staging(runtime: Runtime) -> Iterator[str]:
    """Gives the mark to set on the table. For the holder of `import_turn`."""
    with runtime.database.alone(_LOCK) as ours:
        if not ours:
            raise Unavailable("Another large import is under way. Try again shortly.")
        try:
            yield new_id("imp")
        except BaseException:
            # What cannot be taken out now is left to the sweep.
            with surviving("Taking back an import"):
                _take_back_all(runtime)
            raise


def hold_marked(session: Session, table_id: str, mark: str) -> Table:
    table = session.get(Table, table_id, with_for_update=True)
    if table is None or table.importing != mark:
        raise Conflict("The table was purged, or the import was interrupted. Nothing was imported.")
    return table


def in_turns(runtime: Runtime, table_id: str, mark: str, work: Iterable[Callable[[Session], object]]) -> None:
    pieces = iter(work)
    piece = next(pieces, None)
    while piece is not None:
        if runtime.stopping.is_set():
            raise Unavailable("Orbit is stopping, and nothing was imported. Try again shortly.")
        with runtime.database.write() as session:
            hold_marked(session, table_id, mark)
            until = time.monotonic() + _TURN_SECONDS
            while piece is not None:
                piece(session)
                piece = next(pieces, None)
                if time.monotonic() >= until:
                    break
        time.sleep(_PAUSE_SECONDS)


@sweep(seconds=5)
def take_back_broken_imports(runtime: Runtime) -> None:
    turn = runtime.component(import_turn)
    if runtime.read(_marked) and turn.acquire(blocking=False):
        try:
            with runtime.database.alone(_LOCK) as ours:
                if ours:
                    _take_back_all(runtime)
        finally:
            turn.release()


def _marked(session: Session) -> Sequence[str]:
    return session.scalars(select(Table.id).where(Table.importing.is_not(None))).all()


def _take_back_all(runtime: Runtime) -> None:
    for table_id in runtime.read(_marked):
        with runtime.database.write() as session:
            table = session.get(Table, table_id, with_for_update=True)
            if table is None or not table.importing:
                continue
            # A new mark stops an importer that has only lost its lock.
            table.importing = mark = new_id("imp")
        in_turns(runtime, table_id, mark, runtime.read(_undoing, table))
        with runtime.database.write() as session:
            table = hold_marked(session, table_id, mark)
            table.importing = None
            if not table.version:
                session.delete(table)


def _undoing(session: Session, table: Table) -> list[Callable[[Session], object]]:
    positions = select(TableRow.position)
    begun = session.scalars(positions.filter_by(table_id=table.id, since=table.version + 1)).all()
    disturbed = TableRow.until != CURRENT
    if table.key is None:
        # The import may have been giving the table a key.
        disturbed |= TableRow.handle != f"{table.id}#" + cast(TableRow.position, Text)
    ended = session.scalars(positions.where(rows_before_import(table), disturbed)).all()
    return [
        *(partial(_remove, table, some) for some in batches(begun)),
        *(partial(_restore, table, some) for some in batches(ended)),
    ]


def _remove(table: Table, positions: list[int], session: Session) -> None:
    begun = delete(TableRow).filter_by(table_id=table.id, since=table.version + 1)
    session.connection().execute(begun.where(TableRow.position.in_(positions)))


def _restore(table: Table, positions: list[int], session: Session) -> None:
    store, rows = RowStore(session, table), rows_before_import(table)
    found = select(TableRow.until, TableRow.position, TableRow.cells).where(rows, TableRow.position.in_(positions))
    states = [
        {"was_until": row.until, "at": row.position, "named": store.handle(row.cells, row.position)}
        for row in session.execute(found)
    ]
    one = update(TableRow).filter_by(table_id=table.id, until=bindparam("was_until"), position=bindparam("at"))
    session.connection().execute(one.values(until=CURRENT, deleted=False, handle=bindparam("named")), states)
