"""The four modes of a write: what becomes of the rows that were sent, and of those that were there."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any, Literal

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.tables.checks import check_cells, check_columns, listed, matching_column, row_label, shortened
from app.tables.comparing import fold, same_cells, same_value, spelling
from app.tables.models import Cells
from app.tables.store import Placed, RowStore, batches, keyed_handle

Mode = Literal["append", "upsert", "replace", "delete"]


@dataclass
class Counts:
    inserted: int = 0
    updated: int = 0
    deleted: int = 0
    skipped: int = 0


class LazyRows(Sequence[Cells]):
    """Rows that are made when they are asked for. As objects, all of a large file's would take gigabytes."""

    def __init__(self, count: int, row_at: Callable[[int], Cells]) -> None:
        self._count, self._row_at = count, row_at

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: Any) -> Any:
        return self._row_at(range(self._count)[index])

    def __iter__(self) -> Iterator[Cells]:
        return map(self._row_at, range(self._count))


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
            self.rows = self._all_renamed(self.rows, renames)
            self.as_written = self.as_written and self._all_renamed(self.as_written, renames)

    def only(self, indexes: Sequence[int]) -> "Batch":
        def chosen(rows: Sequence[Cells]) -> LazyRows:
            return LazyRows(len(indexes), lambda index: rows[indexes[index]])

        as_written = self.as_written and chosen(self.as_written)
        return Batch(chosen(self.rows), self.columns, lambda index: self.label(indexes[index]), as_written)

    def _all_renamed(self, rows: Sequence[Cells], renames: dict[str, str]) -> LazyRows:
        return LazyRows(len(rows), lambda index: self._renamed(index, rows[index], renames))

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
    table, batch = store.table, copy(batch)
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
    sent: dict[str, list[int]] = {}
    for index, handle in enumerate(_handles(store, batch)):
        sent.setdefault(handle, []).append(index)

    def wanted(handle: str) -> Cells:
        return reduce(partial(_merged, key=key), (batch.rows[index] for index in sent[handle]))

    # The cells are filled in last, so that they are never all in memory.
    placed: dict[str, Placed] = {}
    for handles in batches(sent):
        stored = store.find(handles) if same_key else {}
        for handle in handles:
            old = stored.get(handle)
            position = table.last_position = max(table.last_position + 1, old.position if old else 0)
            if old is None:
                placed[handle] = Placed(position, {})
            elif not (unchanged := same_cells(old.cells, wanted(handle))) or position != old.position:
                placed[handle] = Placed(position, {}, "moved" if unchanged else "updated", old.position)
    gone = {handle: position for handle, position in before.items() if not (same_key and handle in sent)}
    store.end(gone, deleted=True)
    store.end({handle: row.came_from for handle, row in placed.items() if row.came_from is not None}, deleted=False)
    store.add(row._replace(cells=wanted(handle)) for handle, row in placed.items())
    origins = Counter(row.origin for row in placed.values())
    inserted, updated = origins["inserted"], origins["updated"]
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
            if not same_value(old.get(name), value)
            and spelling(old.get(name)) not in (spelling(value), spelling(as_written[name]))
        }
    return old | sent | {key: old[key]}


def _add(store: RowStore, batch: Batch) -> Counts:
    store.add(Placed(store.next_position(), cells) for cells in batch.rows)
    return Counts(inserted=len(batch.rows))


def _merge(store: RowStore, batch: Batch, *, update: bool) -> Counts:
    sent, counts = dict(enumerate(_handles(store, batch))), Counts()
    # Rows that share a key have to be merged together.
    for indexes in batches(sent) if len(set(sent.values())) == len(sent) else [list(sent)]:
        _merge_some(store, batch, {index: sent[index] for index in indexes}, counts, update=update)
    return counts


def _merge_some(store: RowStore, batch: Batch, handles: dict[int, str], counts: Counts, *, update: bool) -> None:
    key, stored = store.table.key or "", store.find(handles.values())
    rows = {handle: Placed(old.position, old.cells, "updated", old.position) for handle, old in stored.items()}
    for index, handle in handles.items():
        cells, as_written = batch.rows[index], batch.as_written[index] if batch.as_written and stored else None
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


def _delete(store: RowStore, batch: Batch) -> Counts:
    """Cells beside the key read like conditions, so a row that does not have them is not the one that was meant."""
    handles = [store.handle(cells, label=batch.label(index)) for index, cells in enumerate(batch.rows)]
    positions: dict[str, int] = {}
    for some in batches(enumerate(handles)):
        stored = store.find(handle for _, handle in some)
        for index, handle in some:
            if old := stored.get(handle):
                _check_is_meant(batch, index, old.cells, store.table.key)
                positions[handle] = old.position
    store.end(positions, deleted=True)
    if twins := store.table.twin_keys:
        store.table.twin_keys = [each for each in twins if keyed_handle(store.table, each) not in positions]
    return Counts(deleted=len(positions), skipped=len(batch.rows) - len(positions))


def _check_is_meant(batch: Batch, index: int, stored: Cells, key: str | None) -> None:
    as_written = (batch.as_written or batch.rows)[index]
    for name, value in batch.rows[index].items():
        found = stored.get(name)
        if name != key and fold(value) and fold(found) not in (fold(value), fold(as_written[name])):
            raise Invalid(
                f"{batch.label(index)} has {shortened(value)} in {name!r}, but the stored row has "
                f"{shortened(found) or 'nothing'}. Nothing was deleted. To delete it anyway, send only its key."
            )
