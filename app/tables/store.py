"""The rows of the version being written. Every statement here touches only the rows that the write names."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Executable, bindparam, column, insert, select, table, text, update

from app.core.arguments.jsontext import compact
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.tables.checks import key_of
from app.tables.comparing import compared
from app.tables.models import CURRENT, Cells, Table, TableRow

T = TypeVar("T")

_BATCH = 200
_JSON = ("cells", "compared")
_NAMED = TableRow.handle.in_(bindparam("handles", expanding=True))
_FIND = select(TableRow.handle, TableRow.position, TableRow.cells).where(_NAMED)
_STATEMENTS: dict[str, Executable] = {
    "end": update(TableRow).where(_NAMED).values(handle=None, until=bindparam("version"), deleted=bindparam("gone")),
    "rename": update(TableRow).where(TableRow.handle == bindparam("old")).values(handle=bindparam("new")),
    # Its columns have no types, so that JSON comes as text, which a plan makes before it takes a lock.
    "insert": insert(table("table_rows", *(column(each.name) for each in TableRow.__table__.c))),
    # psycopg sends a statement for each row of an INSERT with many, which takes longer than all the rest of a write.
    "insert from JSON": text(
        "INSERT INTO table_rows SELECT * FROM json_populate_recordset(NULL::table_rows, CAST(:rows AS json))"
    ),
}


class Step(NamedTuple):
    statement: str
    parameters: Any


class Stored(NamedTuple):
    position: int
    cells: Cells


class Placed(NamedTuple):
    """A row's next state."""

    position: int
    cells: Cells
    origin: str = "inserted"
    came_from: int | None = None


def keyed_handle(table: Table, identity: str) -> str:
    return f"{table.id}:{identity}"


def batches(items: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(items)
    while some := list(islice(remaining, _BATCH)):
        yield some


def take(session: Session, step: Step) -> None:
    session.connection().execute(_STATEMENTS[step.statement], step.parameters)


class RowStore:
    """For a table that this transaction has locked, and whose `version` is already the new one."""

    def __init__(self, session: Session, table: Table) -> None:
        self._session, self._connection = session, session.connection()
        self._current = (TableRow.table_id == table.id, TableRow.until == CURRENT)
        self.table, self._twins = table, frozenset(table.twin_keys or ())
        # Where rows began or ended, for the search index.
        self.touched: set[int] = set()
        # Whether even a few of them are too much to index on the spot.
        self.is_large = False

    def handle(self, cells: Cells, position: int = 0, label: str = "The row") -> str:
        if self.table.key is None:
            return f"{self.table.id}#{position}"
        return keyed_handle(self.table, key_of(cells, self.table.key, label, self._twins))

    def next_position(self) -> int:
        self.table.last_position += 1
        return self.table.last_position

    def find(self, handles: Iterable[str]) -> dict[str, Stored]:
        return {handle: row for some in batches(set(handles)) for handle, row in self._find(some).items()}

    def positions(self) -> dict[str, int]:
        """Of every current row, by handle."""
        rows = self._connection.execute(select(TableRow.handle, TableRow.position).where(*self._current))
        return {row.handle: row.position for row in rows}

    def end(self, positions: dict[str, int], *, deleted: bool) -> None:
        for some in batches(positions):
            self._take(Step("end", {"handles": some, "version": self.table.version, "gone": deleted}))
        self.touched.update(positions.values())
        self.table.row_count -= len(positions)

    def add(self, rows: Iterable[Placed]) -> None:
        for some in batches(rows):
            self._add(some)

    def rekey(self, key: str | None) -> None:
        """Have another column, or none, identify the rows that are there."""
        self.table.key = key
        statement = select(TableRow.handle, TableRow.position, TableRow.cells).where(*self._current)
        renames: dict[str, tuple[int, str]] = {}
        with self._connection.execute(statement.order_by(TableRow.position)) as rows:
            for number, row in enumerate(rows, 1):
                handle = self.handle(row.cells, row.position, f"key: the table's row {number}")
                if handle in renames:
                    raise Invalid(
                        f"key: {key!r} cannot identify a row, as the table's rows {renames[handle][0]} and {number} "
                        f"both have {row.cells[key]!r}. Choose another column, or write the table with mode replace."
                    )
                renames[handle] = (number, row.handle)
        self._rename({new: old for new, (_, old) in renames.items()})

    def _find(self, handles: Sequence[str]) -> dict[str, Stored]:
        found = self._connection.execute(_FIND, {"handles": handles})
        return {row.handle: Stored(row.position, row.cells) for row in found}

    def _add(self, rows: Sequence[Placed]) -> None:
        shared = {"table_id": self.table.id, "since": self.table.version, "until": CURRENT, "deleted": False}
        derived = ({"handle": self.handle(row.cells, row.position), "compared": compared(row.cells)} for row in rows)
        values = [shared | row._asdict() | more for row, more in zip(rows, derived, strict=True)]
        if self._session.is_postgres:
            self._take(Step("insert from JSON", {"rows": compact(values)}))
        else:
            self._take(Step("insert", [row | {name: compact(row[name]) for name in _JSON} for row in values]))
        self.touched.update(row.position for row in rows)
        self.table.row_count += len(rows)

    def _rename(self, old_of: dict[str, str]) -> None:
        # In two passes, since one row's new handle may be another's old one.
        for pairs in (
            ({"old": old, "new": f"~{new}"} for new, old in old_of.items()),
            ({"old": f"~{new}", "new": new} for new in old_of),
        ):
            for some in batches(pairs):
                self._take(Step("rename", some))

    def _take(self, step: Step) -> None:
        take(self._session, step)
