"""A write that is worked out but not made: what it would change, and the statements that would make it."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import select

from app.core.storage.session import Session
from app.tables.models import Cells, Table, TableRow
from app.tables.store import Placed, RowStore, Step, Stored, batches

# Takes a row as it is and as it would be. None stands for a row that is not there.
Watcher = Callable[[Cells | None, Cells | None], None]


def draft_of(table: Table) -> Table:
    """A copy that belongs to no session, so nothing done to it is stored."""
    return Table(**{column.name: getattr(table, column.name) for column in Table.__table__.c})


class Plan(RowStore):
    """For a draft. It only reads, so it needs no lock."""

    def __init__(
        self, session: Session, draft: Table, watch: Watcher, keep: Callable[[Step], object] | None = None
    ) -> None:
        super().__init__(session, draft)
        self._watch, self._keep = watch, keep
        # After a change of key: the handle under which each row is still stored.
        self._stored_as: dict[str, str] = {}

    def end(self, positions: dict[str, int], *, deleted: bool) -> None:
        for some in batches(sorted(positions.values()) if deleted else ()):
            for cells in self._cells_at(some).values():
                self._watch(cells, None)
        super().end(positions, deleted=deleted)

    def _add(self, rows: Sequence[Placed]) -> None:
        before = self._cells_at([row.came_from for row in rows if row.origin == "updated"])
        for row in sorted(rows, key=lambda row: row.came_from or 0):
            if row.origin != "moved":
                self._watch(None if row.came_from is None else before[row.came_from], row.cells)
        if self._keep:
            super()._add(rows)
        else:
            self.table.row_count += len(rows)

    def _find(self, handles: Sequence[str]) -> dict[str, Stored]:
        asked = {self._stored_as.get(handle, handle): handle for handle in handles}
        return {asked[handle]: row for handle, row in super()._find(list(asked)).items()}

    def _rename(self, old_of: dict[str, str]) -> None:
        self._stored_as = old_of
        super()._rename(old_of)

    def _take(self, step: Step) -> None:
        if self._keep:
            self._keep(step)

    def _cells_at(self, positions: Sequence[Any]) -> dict[int, Cells]:
        if not positions:
            return {}
        rows = select(TableRow.position, TableRow.cells).where(*self._current, TableRow.position.in_(positions))
        return {row.position: row.cells for row in self._session.execute(rows.order_by(TableRow.position))}
