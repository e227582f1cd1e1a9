"""The rows of the version being written. Every statement here touches only the rows that the write names."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import bindparam, insert, select, text, update

from app.core.arguments.jsontext import compact
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.tables.checks import key_of
from app.tables.comparing import compared
from app.tables.models import CURRENT, Cells, Table, TableRow

_BATCH = 500
_NAMED = TableRow.handle.in_(bindparam("handles", expanding=True))
_FIND = select(TableRow.handle, TableRow.position, TableRow.cells).where(_NAMED)
_END = update(TableRow).where(_NAMED).values(handle=None, until=bindparam("version"), deleted=bindparam("gone"))
_RENAME = update(TableRow).where(TableRow.handle == bindparam("old")).values(handle=bindparam("new"))
_INSERT = insert(TableRow)
# psycopg sends a statement for each row of an INSERT with many, which takes longer than all the rest of a large write.
_INSERT_FROM_JSON = text(
    "INSERT INTO table_rows SELECT * FROM json_populate_recordset(NULL::table_rows, CAST(:rows AS json))"
)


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


def _batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))


class RowStore:
    """For a table that this transaction has locked, and whose `version` is already the new one."""

    def __init__(self, session: Session, table: Table) -> None:
        self._connection = session.connection()
        self._is_postgres = session.is_postgres
        self._current = (TableRow.table_id == table.id, TableRow.until == CURRENT)
        self.table = table
        # Where rows began or ended, for the search index.
        self.touched: set[int] = set()

    def handle(self, cells: Cells, position: int = 0, label: str = "The row") -> str:
        if self.table.key is None:
            return f"{self.table.id}#{position}"
        return keyed_handle(self.table, key_of(cells, self.table.key, label))

    def next_position(self) -> int:
        self.table.last_position += 1
        return self.table.last_position

    def find(self, handles: Iterable[str]) -> dict[str, Stored]:
        found = (self._connection.execute(_FIND, {"handles": batch}) for batch in _batches(list(set(handles))))
        return {row.handle: Stored(row.position, row.cells) for rows in found for row in rows}

    def positions(self) -> dict[str, int]:
        """Of every current row, by handle."""
        rows = self._connection.execute(select(TableRow.handle, TableRow.position).where(*self._current))
        return {row.handle: row.position for row in rows}

    def end(self, positions: dict[str, int], *, deleted: bool) -> None:
        for batch in _batches(list(positions)):
            self._connection.execute(_END, {"handles": batch, "version": self.table.version, "gone": deleted})
        self.touched.update(positions.values())
        self.table.row_count -= len(positions)

    def add(self, rows: Sequence[Placed]) -> None:
        shared = {"table_id": self.table.id, "since": self.table.version, "until": CURRENT, "deleted": False}
        for batch in _batches(rows):
            derived = ({"handle": self.handle(r.cells, r.position), "compared": compared(r.cells)} for r in batch)
            values = [shared | row._asdict() | more for row, more in zip(batch, derived, strict=True)]
            if self._is_postgres:
                self._connection.execute(_INSERT_FROM_JSON, {"rows": compact(values)})
            else:
                self._connection.execute(_INSERT, values)
        self.touched.update(row.position for row in rows)
        self.table.row_count += len(rows)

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
        # In two passes, since one row's new handle may be another's old one.
        for pairs in (
            [{"old": old, "new": f"~{new}"} for new, (_, old) in renames.items()],
            [{"old": f"~{new}", "new": new} for new in renames],
        ):
            for batch in _batches(pairs):
                self._connection.execute(_RENAME, batch)
