"""Finding, listing, archiving and purging tables."""

from sqlalchemy import bindparam, delete, select

from app.core.arguments.warnings import warn
from app.core.errors import NotFound
from app.core.principal import Owner, Principal
from app.core.storage.paging import Page, paged
from app.core.storage.session import Session
from app.events import TableChanged, publish, publish_purge
from app.projects.service import GENERAL, no_such_ref, visible_slug
from app.tables import indexing
from app.tables.held_columns import forget_columns
from app.tables.models import Table, TableProposal, TableRow, TableVersion
from app.tables.schemas import TableQuery, TableSummary, TableView

_MOST_LISTED = 200
_BY_REF = select(Table).where(Table.project == bindparam("project"), Table.ref == bindparam("ref"))
_HELD = _BY_REF.with_for_update().execution_options(populate_existing=True)


def find_table(session: Session, project: str, ref: str, *, hold: bool = False) -> Table | None:
    """`hold` locks the table, which is how writers take turns on Postgres."""
    return session.scalar(_HELD if hold else _BY_REF, {"project": project, "ref": ref})


def get_table(session: Session, by: Principal, project: str, ref: str, *, hold: bool = False) -> Table:
    statement = (_HELD if hold else _BY_REF).where(by.visible(Table.project))
    if (table := session.scalar(statement, {"project": project, "ref": ref})) is None:
        raise no_such_ref(session, by, [Table], "table", ref, project)
    if not table.version:
        raise NotFound(f"There is no table {ref!r} yet. A file is being imported under that name.")
    return table


def refuse_if_archived(table: Table) -> None:
    if table.archived_at:
        raise NotFound(f"The table {table.ref!r} is archived. The owner can restore it.")


def owners_project(session: Session, owner: Owner, project: str | None) -> str:
    return visible_slug(session, owner, project or GENERAL)


def owners_table(session: Session, owner: Owner, project: str | None, ref: str, *, hold: bool = False) -> Table:
    return get_table(session, owner, owners_project(session, owner, project), ref, hold=hold)


def table_with_id(session: Session, owner: Owner, table_id: str, *, hold: bool = False) -> Table:
    if (table := session.get(Table, table_id, with_for_update=hold or None)) is None or not table.version:
        raise NotFound(f"There is no table with the id {table_id[:60]!r}.")
    return table


def list_tables(session: Session, owner: Owner, query: TableQuery) -> Page[TableView]:
    statement = select(Table).where(Table.archived_at.is_not(None) if query.archived else Table.archived_at.is_(None))
    statement = statement.where(Table.version > 0)
    if query.project:
        statement = statement.where(Table.project == owners_project(session, owner, query.project))
    return paged(session, statement, query, (Table.updated_at, Table.id), TableView.model_validate)


def summaries(session: Session, by: Principal, project: str | None) -> list[TableSummary]:
    """Of one project, or of all that the caller sees. The last one written comes first."""
    statement = select(Table).where(by.visible(Table.project), Table.archived_at.is_(None), Table.version > 0)
    if project:
        statement = statement.where(Table.project == project)
    tables = session.scalars(statement.order_by(Table.updated_at.desc(), Table.id).limit(_MOST_LISTED + 1)).all()
    if len(tables) > _MOST_LISTED:
        warn(f"These are the {_MOST_LISTED} tables written last. Find others with orbit_search, kind table.")
    return [TableSummary.model_validate(table) for table in tables[:_MOST_LISTED]]


def set_archived(session: Session, owner: Owner, table: Table, archived: bool) -> None:
    if archived == (table.archived_at is not None):
        return
    table.archived_at = session.now if archived else None
    if archived:
        indexing.withdraw(session, table, purge=False)
    else:
        indexing.index_again(session, table)
    text = f"{'Archived' if archived else 'Restored'} the table {table.title}"
    publish(session, TableChanged(owner, text, table.id, project=table.project))


def purge(session: Session, owner: Owner, table: Table) -> None:
    indexing.withdraw(session, table, purge=True)
    for model in (TableRow, TableVersion, TableProposal):
        session.connection().execute(delete(model).where(model.table_id == table.id))
    session.delete(table)
    forget_columns(session)
    publish_purge(session, owner, "table", table.id)
