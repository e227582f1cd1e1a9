"""The four modes of a write: what becomes of the rows that were sent, and of those that were there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.checks import check_cells, check_columns, listed, matching_column, row_label, shortened
from app.tables.comparing import fold, same_cells, spelling
from app.tables.models import Cells
from app.tables.store import Placed, RowStore

Mode = Literal["append", "upsert", "replace", "delete"]


@dataclass
class Counts:
    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    skipped: int = 0


@dataclass
class Batch:
    """The rows of one write."""

    rows: Sequence[Cells]
    # Columns that count even if no row has them, such as the header of a file with no rows.
    columns: list[str] = field(default_factory=list)
    label: Callable[[int], str] = row_label
    # For a file: each row's cells as the file spells them, before any became a number or a date.
    as_written: Sequence[Cells] | None = None

    def check(self) -> None:
        """Needs no table, so it runs before any lock is taken."""
        self.columns = list(dict.fromkeys([*self.columns, *(name for cells in self.rows for name in cells)]))
        check_columns(self.columns)
        for index, cells in enumerate(self.rows):
            check_cells(cells, self.label(index))

    def adopt_spellings(self, known: Sequence[str], distinct: Sequence[str] = ()) -> None:
        """Write `Email` into the `email` of the table or of an earlier row. The `distinct` names stay as they are."""
        columns, renames = list(known), {}
        kept = [name for name in self.columns if name in distinct and any(_alike(name, each) for each in distinct)]
        columns += [name for name in kept if name not in columns]
        for name in self.columns:
            if (column := matching_column(name, columns)) is None:
                columns.append(name)
            elif column != name:
                renames[name] = column
        if renames:
            warn(f"Took {listed(renames)} for the table's {listed(renames.values())}.")
            self.columns = list(dict.fromkeys(renames.get(name, name) for name in self.columns))
            self.rows = [self._renamed(index, cells, renames) for index, cells in enumerate(self.rows)]
            if self.as_written:
                self.as_written = [self._renamed(index, cells, renames) for index, cells in enumerate(self.as_written)]

    def _renamed(self, index: int, cells: Cells, renames: dict[str, str]) -> Cells:
        renamed: Cells = {}
        for name, value in cells.items():
            column = renames.get(name, name)
            if not spelling(earlier := renamed.get(column)):
                renamed[column] = value
            elif spelling(value) not in ("", spelling(earlier)):
                both = listed(each for each in cells if renames.get(each, each) == column)
                raise Invalid(
                    f"{self.label(index)} has different values for {both}, which are one column, since letter case and "
                    "outer spaces do not count in a column's name. Rename one, or leave it out."
                )
        return renamed


def _alike(name: str, other: str) -> bool:
    return name != other and fold(name) == fold(other)


def write_rows(store: RowStore, batch: Batch, mode: Mode | None, key: str | None) -> tuple[Mode, Counts]:
    table = store.table
    key = (matching_column(key, table.columns) or key) if key else table.key
    # A replacement brings its own columns, and only the key has to be recognised among them.
    kept = [] if mode == "replace" else table.columns
    batch.adopt_spellings([*kept, key] if key and key in table.columns and not kept else kept, table.columns)
    key = key and (matching_column(key, batch.columns) or key)
    mode = mode or ("upsert" if key else "append")
    if key is None and mode in ("upsert", "delete"):
        raise Invalid(f"mode {mode} needs key, the column that identifies a row, and this table has none yet.")
    if mode == "replace":
        return mode, replace(store, batch, key)
    if key != table.key:
        if table.key and table.row_count:
            raise Invalid(
                f"key is {key!r}, but this table's key is {table.key!r}. Leave key out, or change it by writing all "
                "the rows with mode replace."
            )
        store.rekey(key)
    _set_columns(store, table.columns if mode == "delete" else [*table.columns, *batch.columns])
    if mode == "delete":
        return mode, _delete(store, batch)
    return mode, _merge(store, batch, update=mode == "upsert") if key else _add(store, batch)


def replace(store: RowStore, batch: Batch, key: str | None) -> Counts:
    """The table becomes these rows in this order. One that is already there, in its place, is not written again."""
    table, before = store.table, store.positions()
    same_key, table.key = key == table.key, key
    _set_columns(store, batch.columns or table.columns)
    table.last_position = 0
    if key is None:
        store.end(before, deleted=True)
        return Counts(inserted=_add(store, batch).inserted, deleted=len(before))
    wanted: dict[str, Cells] = {}
    for handle, cells in zip(_handles(store, batch), batch.rows, strict=True):
        wanted[handle] = _merged(wanted[handle], cells, key) if handle in wanted else cells
    stored = store.find(wanted) if same_key else {}
    placed, ended = [], {}
    for handle, cells in wanted.items():
        old = stored.get(handle)
        position = table.last_position = max(table.last_position + 1, old.position if old else 0)
        if old is None:
            placed.append(Placed(position, cells))
        elif not (unchanged := same_cells(old.cells, cells)) or position != old.position:
            placed.append(Placed(position, cells, "moved" if unchanged else "updated", old.position))
            ended[handle] = old.position
    gone = {handle: position for handle, position in before.items() if handle not in stored}
    store.end(gone, deleted=True)
    store.end(ended, deleted=False)
    store.add(placed)
    inserted, updated = len(wanted) - len(stored), sum(row.origin == "updated" for row in placed)
    return Counts(inserted, updated, len(gone), skipped=len(batch.rows) - inserted - updated)


def _set_columns(store: RowStore, names: Sequence[str]) -> None:
    key = store.table.key
    columns = list(dict.fromkeys([*names, key] if key else names))
    check_columns(columns)
    store.table.columns = columns


def _handles(store: RowStore, batch: Batch) -> list[str]:
    """Rows that share a key are one row, provided that neither would overwrite a cell of the other."""
    handles = [store.handle(cells, label=batch.label(index)) for index, cells in enumerate(batch.rows)]
    key = store.table.key
    first: dict[str, int] = {}
    together: dict[str, Cells] = {}
    for index, handle in enumerate(handles):
        if first.setdefault(handle, index) == index:
            continue
        repeat = f"{batch.label(index)} repeats the {key!r} of {batch.label(first[handle]).lower()}"
        if batch.as_written is not None:
            raise Invalid(f"{repeat}. Remove one of the two, or choose another key.")
        cells = together.setdefault(handle, dict(batch.rows[first[handle]]))
        for name, value in batch.rows[index].items():
            if name != key and spelling(cells.setdefault(name, value)) != spelling(value):
                raise Invalid(
                    f"{repeat}, but has {shortened(value)} in {name!r} where an earlier row has "
                    f"{shortened(cells[name])}. Send one row for each key, or choose another key."
                )
    if together:
        warn(f"Rows that share a {key!r} became one row, as {batch.label(first[next(iter(together))]).lower()} did.")
    return handles


def _merged(old: Cells, sent: Cells, key: str, as_written: Cells | None = None) -> Cells:
    """The key keeps its first spelling. So does a cell that a file, which has no types to speak of, only repeats."""
    if as_written is not None:
        sent = {
            name: value
            for name, value in sent.items()
            if spelling(old.get(name)) not in (spelling(value), spelling(as_written[name]))
        }
    return old | sent | {key: old[key]}


def _add(store: RowStore, batch: Batch) -> Counts:
    store.add([Placed(store.next_position(), cells) for cells in batch.rows])
    return Counts(inserted=len(batch.rows))


def _merge(store: RowStore, batch: Batch, *, update: bool) -> Counts:
    handles, key, counts = _handles(store, batch), store.table.key or "", Counts()
    stored = store.find(handles)
    rows = {handle: Placed(old.position, old.cells, "updated", old.position) for handle, old in stored.items()}
    for index, (handle, cells) in enumerate(zip(handles, batch.rows, strict=True)):
        as_written = batch.as_written[index] if batch.as_written else None
        if (row := rows.get(handle)) is None:
            rows[handle] = Placed(store.next_position(), cells)
            counts.inserted += 1
        elif (update or handle not in stored) and not same_cells(
            merged := _merged(row.cells, cells, key, as_written), row.cells
        ):
            rows[handle] = row._replace(cells=merged)
            counts.updated += 1
        else:
            counts.skipped += 1
    changed = {handle: old.position for handle, old in stored.items() if not same_cells(old.cells, rows[handle].cells)}
    store.end(changed, deleted=False)
    store.add([row for handle, row in rows.items() if handle in changed or handle not in stored])
    return counts


def _delete(store: RowStore, batch: Batch) -> Counts:
    """Cells beside the key read like conditions, so a row that does not have them is not the one that was meant."""
    handles = [store.handle(cells, label=batch.label(index)) for index, cells in enumerate(batch.rows)]
    stored = store.find(handles)
    for index, (handle, cells) in enumerate(zip(handles, batch.rows, strict=True)):
        for name, value in cells.items() if handle in stored else ():
            found = stored[handle].cells.get(name)
            as_written = batch.as_written[index][name] if batch.as_written else value
            if name != store.table.key and fold(value) and fold(found) not in (fold(value), fold(as_written)):
                raise Invalid(
                    f"{batch.label(index)} has {shortened(value)} in {name!r}, but the stored row has "
                    f"{shortened(found) or 'nothing'}. Nothing was deleted. To delete it anyway, send only its key."
                )
    store.end({handle: old.position for handle, old in stored.items()}, deleted=True)
    return Counts(deleted=len(stored), skipped=len(batch.rows) - len(stored))
