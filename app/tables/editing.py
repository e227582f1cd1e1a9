"""What only the owner does to a table: change one row, the title, key or place, or go back to a version."""

import re

from sqlalchemy import select

from app.core.errors import Conflict, NotFound, Stale, check_version
from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import TableChanged, publish
from app.runs.acting import as_owner
from app.tables.checks import check_columns, known_column, matching_column
from app.tables.comparing import same_cells
from app.tables.models import CURRENT, Cells, Table, TableRow
from app.tables.modes import Batch, Counts, replace
from app.tables.moving import follow_title, move_table
from app.tables.reading import every_row, snapshot
from app.tables.schemas import Revert, TableUpdate, Written
from app.tables.service import set_archived
from app.tables.store import Placed, Stored
from app.tables.writing import begin_version, end_version

_ROW_ID = re.compile(r"([0-9]{1,18})\.([0-9]{1,10})")


def edit_row(session: Session, owner: Owner, table: Table, row_id: str, cells: Cells) -> Written:
    old = current_row(session, table, row_id)
    batch = Batch([cells], label=lambda _: "The row")
    batch.check()
    batch.adopt_spellings(table.columns)
    store = begin_version(session, table, None)
    table.columns = list(dict.fromkeys([*table.columns, *batch.columns]))
    check_columns(table.columns)
    new = old.cells | batch.rows[0]
    if same_cells(new, old.cells):
        return end_version(session, as_owner(owner, table.project), store, "edit", Counts(skipped=1))
    store.end({store.handle(old.cells, old.position): old.position}, deleted=False)
    if table.key and store.find([store.handle(new)]):
        raise Conflict(f"Another row already has the {table.key!r} {new[table.key]!r}. Each row needs its own.")
    store.add([Placed(old.position, new, "updated", old.position)])
    return end_version(session, as_owner(owner, table.project), store, "edit", Counts(updated=1))


def add_column(session: Session, owner: Owner, table: Table, name: str) -> Written:
    if existing := matching_column(name, table.columns):
        raise Conflict(f"There is a column {existing!r} already. Type in its field, or choose another name.")
    store = begin_version(session, table, None)
    table.columns = [*table.columns, name]
    check_columns(table.columns)
    return end_version(session, as_owner(owner, table.project), store, "edit", Counts())


def delete_row(session: Session, owner: Owner, table: Table, row_id: str) -> Written:
    old = current_row(session, table, row_id)
    store = begin_version(session, table, None)
    store.end({store.handle(old.cells, old.position): old.position}, deleted=True)
    return end_version(session, as_owner(owner, table.project), store, "edit", Counts(deleted=1))


def revert(session: Session, owner: Owner, table: Table, wanted: Revert) -> Written:
    earlier = snapshot(session, table, wanted.version)
    batch = Batch(list(every_row(session, earlier)), earlier.columns)
    store = begin_version(session, table, wanted.expected_version)
    return end_version(session, as_owner(owner, table.project), store, "revert", replace(store, batch, earlier.key))


def update_table(session: Session, owner: Owner, table: Table, change: TableUpdate) -> None:
    check_version(change.expected_version, table.version, f"the table {table.ref!r}")
    if change.archived is False:
        set_archived(session, owner, table, False)
    key = change.key and known_column(change.key, table.columns, "key")
    if "key" in change.model_fields_set and key != table.key:
        store = begin_version(session, table, None)
        store.rekey(key)
        end_version(session, as_owner(owner, table.project), store, "key", Counts())
    if change.title and change.title != table.title:
        table.title = change.title
        follow_title(session, table)
        publish(session, TableChanged(owner, f"Retitled a table {table.title}", table.id, project=table.project))
    move_table(session, owner, table.id, ref=change.table_ref, project=change.project)
    if change.archived:
        set_archived(session, owner, table, True)


def current_row(session: Session, table: Table, row_id: str) -> Stored:
    """A row's id names one state of it, so an edit never lands on cells that the owner has not seen."""
    if not (match := _ROW_ID.fullmatch(row_id)):
        raise NotFound(f"{row_id[:60]!r} is not a row's id. Take one from the row_ids of the table's rows.")
    position, since = map(int, match.groups())
    row = session.scalar(select(TableRow).filter_by(table_id=table.id, until=CURRENT, position=position))
    if row is None or row.since != since:
        raise Stale("That row has been changed or deleted since it was read. Read the table again.")
    return Stored(position, row.cells)
