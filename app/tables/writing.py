"""A write: lock the table, change its rows, and record the version."""

from dataclasses import asdict

from sqlalchemy import insert

from app.core.errors import Conflict, Invalid, Unavailable, check_version
from app.core.ids import new_id
from app.core.storage.session import Session
from app.entries.attachments import attach
from app.events import TableWritten, publish
from app.runs.acting import Actor
from app.runs.items import record_shipped
from app.runs.schemas import Item
from app.tables import indexing
from app.tables.models import Table, TableVersion
from app.tables.modes import Batch, Counts, write_rows
from app.tables.moving import follow_title
from app.tables.schemas import WriteOptions, Written
from app.tables.service import find_table, get_table
from app.tables.store import RowStore

_RECORD = insert(TableVersion)


def write(session: Session, actor: Actor, ref: str, batch: Batch, options: WriteOptions) -> Written:
    """`batch` has been checked."""
    return write_to(session, actor, hold_for_writing(session, actor, ref, options), batch, options)


def hold_for_writing(session: Session, actor: Actor, ref: str, options: WriteOptions) -> Table:
    if options.mode == "delete":
        return get_table(session, actor.by, actor.project, ref, hold=True)
    return hold_or_create(session, actor, ref)


def write_to(session: Session, actor: Actor, table: Table, batch: Batch, options: WriteOptions) -> Written:
    store = begin_version(session, table, options.expected_version)
    return end_write(session, actor, store, options, *change_rows(store, batch, options))


def change_rows(store: RowStore, batch: Batch, options: WriteOptions) -> tuple[str, Counts]:
    table = store.table
    if options.mode == "replace" and not batch.rows and table.row_count and options.expected_version is None:
        raise Invalid(
            f"There are no rows to write, so mode replace would erase all {table.row_count:,} rows of {table.ref!r}. "
            f"If that is meant, send expected_version {table.version - 1} as well."
        )
    return write_rows(store, batch, options.mode, options.key)


def end_write(
    session: Session, actor: Actor, store: RowStore, options: WriteOptions, mode: str, counts: Counts
) -> Written:
    table = store.table
    retitled = options.title not in (None, "", table.title)
    table.title = options.title or table.title
    if options.entry_id:
        attach(session, actor, options.entry_id, item_of(table, table.version))
    written = end_version(session, actor, store, mode, counts)
    if retitled and table.version > 1:
        follow_title(session, table)
    return written


def begin_version(session: Session, table: Table, expected_version: int | None) -> RowStore:
    """For a table that this transaction holds."""
    next_version(table, expected_version)
    return RowStore(session, table)


def next_version(table: Table, expected_version: int | None) -> None:
    if table.archived_at:
        raise Conflict(f"The table {table.ref!r} is archived. The owner can restore it; or write to another table_ref.")
    if table.importing:
        raise Unavailable(f"A file is being imported into {table.ref!r}. Nothing was written. Try again shortly.")
    check_version(expected_version, table.version, f"the table {table.ref!r}")
    table.version += 1


def end_version(session: Session, actor: Actor, store: RowStore, mode: str, counts: Counts) -> Written:
    table, numbers = store.table, asdict(counts)
    table.updated_by, table.updated_at = actor.name, session.now
    outcome = {"version": table.version, "row_count": table.row_count, **numbers}
    shape = {"table_id": table.id, "mode": mode, "key": table.key, "columns": table.columns}
    origin = {"author": actor.name, "run_key": actor.run_key, "created_at": session.now}
    session.connection().execute(_RECORD, outcome | shape | origin)
    indexing.follow_write(session, table, store.touched, later=store.is_large)
    record_shipped(session, actor, item_of(table, table.version))
    done = ", ".join(f"{count:,} {name}" for name, count in numbers.items() if count) or "no rows changed"
    text = f"Wrote the table {table.title}: {done}"
    publish(
        session,
        TableWritten(
            actor.by, text, table.id, actor.agent_id, table.project, actor.run_key, ref=table.ref, version=table.version
        ),
    )
    return Written(id=table.id, table_ref=table.ref, project=table.project, **outcome)


def item_of(table: Table, version: int) -> Item:
    return Item(kind="table", id=table.id, version=version, title=table.title, ref=table.ref, project=table.project)


def hold_or_create(session: Session, actor: Actor, ref: str, table_id: str | None = None) -> Table:
    # Of two first writes, the second waits in the insert until the first has ended. A purge may come between, too.
    while (table := find_table(session, actor.project, ref, hold=True)) is None:
        new = new_table(session, actor, ref)
        new.id, table_id = table_id or new.id, None
        values = {column.name: getattr(new, column.name) for column in Table.__table__.c}
        session.execute(session.upsert(Table).values(values).on_conflict_do_nothing())
    return table


def new_table(session: Session, actor: Actor, ref: str) -> Table:
    """Not stored."""
    return Table(
        id=new_id("tbl"),
        project=actor.project,
        ref=ref,
        title=ref,
        columns=[],
        version=0,
        row_count=0,
        last_position=0,
        created_by=actor.name,
        updated_by=actor.name,
        created_at=session.now,
        updated_at=session.now,
    )
