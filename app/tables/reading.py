"""Reading any version of a table: filtered, ordered and paged."""

import base64
import hashlib
import json
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, func, select

from app.core.arguments.fields import MAX_INTEGER
from app.core.arguments.jsontext import MAX_BODY_BYTES, compact
from app.core.errors import Invalid, NotFound
from app.core.storage.session import Session
from app.tables.changed import Changed, changed_rows
from app.tables.checks import MAX_COLUMNS, known_column
from app.tables.comparing import as_text, identity
from app.tables.filters import Filters, order_terms
from app.tables.grouping import aggregates_of, grouped
from app.tables.held_columns import HeldColumns
from app.tables.judging import Judge, Row
from app.tables.models import CURRENT, Cells, Table, TableRow, TableVersion, rows_before_import
from app.tables.plain_columns import PlainColumns
from app.tables.schemas import RowQuery
from app.tables.store import keyed_handle

# Rows are fetched a few at a time, since one may be megabytes.
FETCHED_AT_ONCE = 200


@dataclass(frozen=True)
class Snapshot:
    """One version of a table. On Postgres, read it in a `snapshot` transaction or under the table's lock."""

    table: Table
    version: int
    key: str | None
    columns: list[str]
    row_count: int

    @property
    def rows(self) -> ColumnElement[bool]:
        if self.version == self.table.version and self.table.importing:
            return rows_before_import(self.table)
        if self.version == self.table.version:
            return (TableRow.table_id == self.table.id) & (TableRow.until == CURRENT)
        held = (TableRow.since <= self.version) & (TableRow.until > self.version)
        return (TableRow.table_id == self.table.id) & held


@dataclass(frozen=True)
class RowPage:
    snapshot: Snapshot
    columns: list[str]
    rows: list[Cells]
    # Each names one state of a row, for the owner to edit it by.
    row_ids: list[str]
    total: int
    offset: int
    next_cursor: str | None
    as_lists: bool | None = False
    deleted: list[Any] | None = None

    def answer(self) -> dict[str, Any]:
        table = self.snapshot.table
        named = {"table_ref": table.ref, "project": table.project, "title": table.title}
        rows = [[row.get(column) for column in self.columns] for row in self.rows] if self.as_lists else self.rows
        page = {
            "columns": self.columns,
            "rows": rows,
            "deleted": self.deleted,
            "total": self.total,
            "next_cursor": self.next_cursor,
        }
        return named | page | {"key": self.snapshot.key, "version": self.snapshot.version}


class _Place(NamedTuple):
    """A cursor holds its version, so that writes between two pages neither repeat a row nor hide one."""

    version: int
    total: int
    offset: int
    position: int


def version_of(session: Session, table: Table, version: int) -> TableVersion:
    if (found := session.get(TableVersion, (table.id, version))) is None:
        raise NotFound(f"version {version} of {table.ref!r} does not exist. It has versions 1 to {table.version}.")
    return found


def snapshot(session: Session, table: Table, version: int | None = None) -> Snapshot:
    shape = table if version is None or version == table.version else version_of(session, table, version)
    return Snapshot(table, shape.version, shape.key, shape.columns, shape.row_count)


def every_row(session: Session, shown: Snapshot) -> Generator[Cells, None, None]:
    statement = select(TableRow.cells).where(shown.rows).order_by(TableRow.position)
    with session.connection().execute(statement.execution_options(yield_per=FETCHED_AT_ONCE)) as rows:
        yield from rows.scalars()


def earlier_states(session: Session, table: Table) -> Generator[Cells, None, None]:
    """The rows as they were before each change or deletion, the latest first."""
    ended = select(TableRow.cells).where(TableRow.table_id == table.id, TableRow.until < CURRENT)
    ended = ended.order_by(TableRow.until.desc(), TableRow.position.desc())
    with session.connection().execute(ended.execution_options(yield_per=FETCHED_AT_ONCE)) as rows:
        yield from rows.scalars()


def read_page(session: Session, table: Table, query: RowQuery, *, text: str | None = None, skip: int = 0) -> RowPage:
    """`text` keeps the rows that hold it in any cell. `skip` jumps ahead where there is no cursor."""
    seal = _seal(table, query, text)
    place = _decode(query.cursor, seal, query.version) if query.cursor else None
    shown = snapshot(session, table, place.version if place else query.version)
    if query.group_by or query.aggregate:
        return _read_groups(session, shown, query, text, place.offset if place else skip)
    changed = _changed(session, shown, query.changed_since)
    filters = Filters(shown.columns, shown.key, query.where or {}, text)
    order = order_terms(query.order_by, shown.columns) if query.order_by else []
    columns = _chosen(query.columns, shown.columns)

    total, offset = (place.total, place.offset) if place else (shown.row_count, skip)
    sql_order: list[ColumnElement[Any]] = []
    found = None
    if by_key := _by_key(shown, query.where or {}):
        filters.conditions += by_key
    else:
        held = HeldColumns(session, table.id, shown.version, shown.rows, shown.row_count)
        if not (changed or text):
            held.read_together({each.column for terms in (filters.sieves, filters.tests, order) for each in terms})
        plain = PlainColumns(session, held, shown.key, table.id, shown.version)
        filters.hand_over(plain.sieve)
        sql_order = [] if filters.tests else plain.order(order) or []
        if not (filters.tests or changed or text or (order and not sql_order)):
            found = held.passing(filters.sieves, order)
    if found is not None:
        total, positions = len(found), found[offset : offset + query.limit].tolist()
    elif filters.tests or changed or (order and not sql_order):
        judge, passing = _passing(session, shown, filters, [each.column for each in order], changed)
        positions = [row.position for row in judge.ordered(passing, order)]
        total, positions = len(positions), positions[offset : offset + query.limit]
    else:
        matching = select(TableRow.position).where(shown.rows, *filters.conditions)
        if filters.conditions and not place:
            total = session.scalar(select(func.count()).select_from(matching.subquery())) or 0
        matching = (
            matching.where(TableRow.position > place.position) if place and not order else matching.offset(offset)
        )
        positions = list(session.scalars(matching.order_by(*sql_order, TableRow.position).limit(query.limit)))

    rows, row_ids, size, position = [], [], 0, 0
    for row in _rows_at(session, shown, positions):
        rows.append({column: row.cells[column] for column in columns if column in row.cells})
        row_ids.append(f"{row.position}.{row.since}")
        position = row.position
        if (size := size + len(compact(rows[-1]))) > MAX_BODY_BYTES:
            break
    more = rows and offset + len(rows) < total
    cursor = _encode(_Place(shown.version, total, offset + len(rows), position), seal) if more else None
    deleted = ([] if place else changed.deleted) if changed else None
    return RowPage(shown, columns, rows, row_ids, total, offset, cursor, query.compact, deleted)


def _read_groups(session: Session, shown: Snapshot, query: RowQuery, text: str | None, offset: int) -> RowPage:
    """`order_by`, `columns` and `limit` are about the groups."""
    groups = _chosen(query.group_by, shown.columns, "group_by") if query.group_by else []
    aggregates = aggregates_of(query.aggregate, shown.columns, groups)
    needed = [*groups, *(each.column for each in aggregates if each.column)]
    found = grouped(*matching_rows(session, shown, query, text, needed), groups, aggregates)
    names = [*groups, *(each.name for each in aggregates)]
    if query.order_by:
        judge = Judge(None, lambda column: {group[column] for group in found})
        in_order = judge.ordered([Row(*each) for each in enumerate(found)], order_terms(query.order_by, names))
        found = [row.cells for row in in_order]
    columns, end = _chosen(query.columns, names), offset + query.limit
    rows = [{column: group[column] for column in columns} for group in found[offset:end]]
    place = _Place(shown.version, len(found), end, 0)
    cursor = _encode(place, _seal(shown.table, query, text)) if end < len(found) else None
    return RowPage(shown, columns, rows, [], len(found), offset, cursor, query.compact)


def matching_rows(
    session: Session, shown: Snapshot, query: RowQuery, text: str | None, columns: list[str]
) -> tuple[Judge, list[Row]]:
    filters = Filters(shown.columns, shown.key, query.where or {}, text)
    return _passing(session, shown, filters, columns, _changed(session, shown, query.changed_since))


def _changed(session: Session, shown: Snapshot, since: int | None) -> Changed | None:
    """Version 0 is what a client puts in a gap, and every row is newer than it."""
    if not since:
        return None
    if version_of(session, shown.table, since).version > shown.version:
        raise Invalid(f"changed_since is {since}, which is later than the version that is read, {shown.version}.")
    return changed_rows(session, shown.table.id, shown.rows, shown.key, since, shown.version)


def _passing(
    session: Session, shown: Snapshot, filters: Filters, columns: list[str], changed: Changed | None
) -> tuple[Judge, list[Row]]:
    """All rows that match. Only the cells that are compared, and those of `columns`, are held in memory."""
    names = {each.column for each in filters.tests} | {*columns, shown.key or ""}

    def scan(*conditions: ColumnElement[bool]) -> list[Row]:
        statement = select(TableRow.position, TableRow.cells).where(shown.rows, *conditions).order_by(TableRow.position)
        with session.connection().execute(statement.execution_options(yield_per=FETCHED_AT_ONCE)) as found:
            return [Row(position, {name: _hashable(cells.get(name)) for name in names}) for position, cells in found]

    rows = scan(*filters.conditions)
    all_rows = cache(lambda: scan() if filters.conditions else rows)
    judge = Judge(shown.key, lambda column: {row.cells[column] for row in all_rows()})
    wanted = [row for row in rows if row.position in changed.positions] if changed else rows
    return judge, judge.passing(wanted, filters.tests)


def _hashable(value: Any) -> Any:
    """In a set, true would also be the same as 1."""
    return as_text(value) if isinstance(value, bool | list | dict) else value


def _rows_at(session: Session, shown: Snapshot, positions: list[int]) -> Iterable[Any]:
    statement = select(TableRow.position, TableRow.since, TableRow.cells).where(shown.rows)
    for start in range(0, len(positions), FETCHED_AT_ONCE):
        some = positions[start : start + FETCHED_AT_ONCE]
        found = {row.position: row for row in session.execute(statement.where(TableRow.position.in_(some)))}
        yield from (found[position] for position in some)


def _by_key(shown: Snapshot, where: dict[str, Any]) -> list[ColumnElement[bool]]:
    """Asking the newest version for one key, as an agent does before it acts on a row, needs no scan."""
    has_handles = shown.version == shown.table.version and not shown.table.importing
    value = where.get(shown.key) if shown.key and has_handles else None
    if not (isinstance(value, str | int) and (key := identity(value, shown.table.twin_keys))):
        return []
    return [TableRow.handle == keyed_handle(shown.table, key)]


def _chosen(names: list[str] | None, columns: list[str], argument: str = "columns") -> list[str]:
    if names and len(names) == 1 and names[0] not in columns:
        names = names[0].split(",", MAX_COLUMNS)
    return list(dict.fromkeys(known_column(name, columns, argument) for name in dict.fromkeys(names or columns)))


def _seal(table: Table, query: RowQuery, text: str | None) -> str:
    more = [each for each in (query.group_by, query.aggregate, query.changed_since) if each]
    asked = json.dumps([table.id, query.where or {}, query.order_by, text, *more], sort_keys=True)
    return hashlib.blake2b(asked.encode(), digest_size=4).hexdigest()


def _encode(place: _Place, seal: str) -> str:
    return base64.urlsafe_b64encode(".".join([seal, *map(str, place)]).encode()).decode().rstrip("=")


def _decode(cursor: str, seal: str, version: int | None) -> _Place:
    refusal = Invalid(
        "cursor is not one that this query gave out. Send its next_cursor unchanged, with the same table, where, "
        "order_by and version."
    )
    try:
        sealed, *numbers = base64.urlsafe_b64decode(cursor + "==").decode().split(".")
        place = _Place(*map(int, numbers))
    except (ValueError, TypeError):
        raise refusal from None
    if sealed != seal or version not in (None, place.version) or not all(0 <= n <= MAX_INTEGER for n in place):
        raise refusal
    return place
