"""Who changed what: a table's versions, and the rows that each one changed."""

from sqlalchemy import literal, select, union_all
from sqlalchemy.orm import aliased

from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session
from app.runs.models import Run
from app.tables.models import Table, TableRow, TableVersion
from app.tables.reading import version_of
from app.tables.schemas import ChangesQuery, RowChange, VersionView


def list_versions(session: Session, table: Table, query: PageQuery) -> Page[VersionView]:
    statement = select(TableVersion).where(TableVersion.table_id == table.id)
    page = paged(session, statement, query, (TableVersion.version,), VersionView.model_validate)
    _name_runs(session, page.items)
    return page


def get_version(session: Session, table: Table, version: int) -> VersionView:
    view = VersionView.model_validate(version_of(session, table, version))
    _name_runs(session, [view])
    return view


def list_changes(session: Session, table: Table, version: int, query: ChangesQuery) -> Page[RowChange]:
    version_of(session, table, version)
    row, earlier = TableRow, aliased(TableRow)
    began = select(row.origin.label("change"), row.position, row.until, row.came_from).where(
        row.table_id == table.id, row.since == version, row.origin != "moved"
    )
    ended = select(literal("deleted"), row.position, row.until, row.came_from).where(
        row.table_id == table.id, row.until == version, row.deleted
    )
    # The page is chosen before any cells are fetched.
    page = union_all(began, ended).order_by("position", "change").offset(query.cursor).limit(query.limit + 1).subquery()
    same_row = (row.table_id == table.id) & (row.until == page.c.until) & (row.position == page.c.position)
    took_over = (earlier.table_id == table.id) & (earlier.until == version) & (earlier.position == page.c.came_from)
    statement = (
        select(page.c.change, row.cells, earlier.cells.label("earlier"))
        .join_from(page, row, same_row)
        .outerjoin(earlier, took_over)
        .order_by(page.c.position, page.c.change)
    )
    changes = [
        RowChange(change=change, before=cells, after=None)
        if change == "deleted"
        else RowChange(change=change, before=before, after=cells)
        for change, cells, before in session.execute(statement)
    ]
    cursor = str(query.cursor + query.limit) if len(changes) > query.limit else None
    return Page(items=changes[: query.limit], next_cursor=cursor)


def _name_runs(session: Session, versions: list[VersionView]) -> None:
    named = select(Run.id, Run.run_id, Run.task).where(Run.id.in_({each.run_key for each in versions if each.run_key}))
    runs = {run.id: run for run in session.execute(named)}
    for each in versions:
        if run := runs.get(each.run_key):
            each.run_id, each.run_task = run.run_id, run.task
