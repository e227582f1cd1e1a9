"""Tables in the search index.

A table is many documents, each a stretch of its rows, so that a write indexes again only the stretches that it touched.
The first has the table's id and also names the columns. The others are `ID#N`, which search folds into one hit.
"""

from collections.abc import Iterable

from sqlalchemy import bindparam, delete, select, update

from app.core.background.jobs import enqueue
from app.core.ids import new_id
from app.core.storage.session import Session
from app.index import service as index
from app.index.models import IndexedDocument
from app.index.schemas import Document
from app.index.store import read_again
from app.tables.comparing import as_text
from app.tables.models import CURRENT, Table, TablePart, TableRow, rows_before_import

INDEX_JOB = "index_table"
_ROWS_PER_PART = 32
# The first part is short, since every write stores it again and it is the one that gets embedded.
_ROWS_IN_FIRST = 8
_SHIFT = _ROWS_PER_PART - 1 - _ROWS_IN_FIRST

# A write that touches more parts than this leaves them to the background.
_PARTS_AT_ONCE = 4
_INDEXED_CHARS_PER_ROW = 20_000
_STRETCH = (
    select(TableRow.cells)
    .where(TableRow.position.between(bindparam("first"), bindparam("last")))
    .order_by(TableRow.position)
)
_CELLS = _STRETCH.where(TableRow.table_id == bindparam("table"), TableRow.until == CURRENT)


def follow_write(session: Session, table: Table, positions: Iterable[int], *, later: bool) -> None:
    parts = {(position + _SHIFT) // _ROWS_PER_PART for position in positions} - {0}
    put_part(session, table, 0, analyse_part(session, table, 0))
    later = later or len(parts) > _PARTS_AT_ONCE
    if parts:
        mark = session.upsert(TablePart)
        mark = mark.on_conflict_do_update(index_elements=["table_id", "part"], set_={"stale": mark.excluded.stale})
        shared = {"table_id": table.id, "stale": new_id("idx") if later else None}
        session.connection().execute(mark, [shared | {"part": part} for part in parts])
    if later:
        enqueue(session, INDEX_JOB, table.id)
    else:
        for part in parts:
            put_part(session, table, part, analyse_part(session, table, part))


def index_again(session: Session, table: Table) -> None:
    """After a change that every part shows: a new title, or a return from the archive."""
    put_part(session, table, 0, analyse_part(session, table, 0))
    stale = update(TablePart).where(TablePart.table_id == table.id).values(stale=new_id("idx"))
    if session.connection().execute(stale).rowcount:
        enqueue(session, INDEX_JOB, table.id)


def follow_move(session: Session, table: Table) -> None:
    """At once and not by the job, since the project decides which keys may find the rows."""
    own = (IndexedDocument.id == table.id) | IndexedDocument.id.startswith(f"{table.id}#", autoescape=True)
    session.connection().execute(update(IndexedDocument).where(own).values(project=table.project, ref=table.ref))
    read_again(session)


def withdraw(session: Session, table: Table, *, purge: bool) -> None:
    own = TablePart.table_id == table.id
    for part in [0, *session.scalars(select(TablePart.part).where(own))]:
        index.remove(session, _document_id(table, part))
    if purge:
        session.execute(delete(TablePart).where(own))


def analyse_part(session: Session, table: Table, part: int) -> index.Analysed | None:
    """None for a stretch that has no rows left."""
    first = part * _ROWS_PER_PART - _SHIFT
    statement = _STRETCH.where(rows_before_import(table)) if table.importing else _CELLS
    rows = session.connection().scalars(
        statement, {"table": table.id, "first": first, "last": first + _ROWS_PER_PART - 1}
    )
    lines = [" | ".join(filter(None, map(as_text, cells.values())))[:_INDEXED_CHARS_PER_ROW] for cells in rows]
    if part == 0:
        lines.insert(0, " | ".join(table.columns))
    return index.analyse(table.title, "\n".join(lines)) if lines else None


def put_part(session: Session, table: Table, part: int, analysed: index.Analysed | None) -> None:
    id = _document_id(table, part)
    if analysed is None:
        index.remove(session, id)
        return
    document = Document(
        id=id,
        kind="table",
        title=table.title,
        ref=table.ref,
        trust="exploratory",
        project=table.project,
        author=table.updated_by,
        created_at=table.updated_at,
        version=table.version,
    )
    index.put(session, document, analysed)


def _document_id(table: Table, part: int) -> str:
    return f"{table.id}#{part}" if part else table.id
