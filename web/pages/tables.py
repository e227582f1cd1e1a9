"""Tables in the Vault: the list, the grid and its history."""

from typing import Any
from urllib.parse import quote

from fastapi import Response

from app.citations.footing import footing_of
from app.core.arguments.fields import Version
from app.core.arguments.warnings import collect_warnings
from app.core.errors import Invalid
from app.core.storage.paging import PageQuery
from app.projects.service import project_slugs
from app.runs.acting import as_owner
from app.tables import history, service
from app.tables.comparing import as_text
from app.tables.reading import RowPage, read_page, snapshot
from app.tables.schemas import ChangesQuery, OwnerRowQuery, TableQuery
from app.tables.totals import Totals, column_totals, groups_with_totals
from web.changed_rows import side_by_side
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()

PAGE_ROWS = 50
_TOTALS = {"sum": "Sum", "avg": "Average", "min": "Lowest", "max": "Highest", "count": "Count"}
_TESTS = {
    "contains": "contains",
    "eq": "is",
    "ne": "is not",
    "gt": "is over",
    "gte": "is at least",
    "lt": "is under",
    "lte": "is at most",
    "empty": "is empty",
}


def table_path(table_id: str) -> str:
    return f"/tables/{quote(table_id, safe='')}"


@router.get("/tables")
def list_tables(visit: CurrentVisit) -> Response:
    with visit.runtime.database.read() as session:
        tables, projects = (
            service.list_tables(session, visit.owner, visit.from_query(TableQuery)),
            project_slugs(session, visit.owner),
        )
    return visit.render("tables/list.html", tables=tables, projects=projects)


@router.get("/tables/{table_id}")
def grid(visit: CurrentVisit, table_id: str) -> Response:
    query = visit.from_query(OwnerRowQuery, where=_where(visit), limit=PAGE_ROWS)
    if (function := visit.query.get("total") or "sum") not in _TOTALS:
        raise Invalid(f"total must be one of {', '.join(_TOTALS)}.")
    totals = Totals()
    with visit.runtime.database.read(snapshot=True) as session:
        table = service.table_with_id(session, visit.owner, table_id)
        try:
            with collect_warnings() as notes:
                if query.group_by:
                    page, refusal = groups_with_totals(session, table, query, function), None
                else:
                    page, refusal = read_page(session, table, query, text=query.q, skip=query.offset), None
                    totals = column_totals(session, page, query, function)
        except Invalid as error:
            # The filter stays on the page, so that it can be changed.
            shown = snapshot(session, table, query.version)
            page, refusal = RowPage(shown, shown.columns, [], [], 0, 0, None), error.detail
        footing = footing_of(session, as_owner(visit.owner), table.id, table.version)
    editable = page.snapshot.version == table.version and not table.archived_at and not query.group_by
    values: dict[str, Any] = {"tests": _TESTS.items(), "page_rows": PAGE_ROWS, "text_of": as_text}
    values |= {"refusal": refusal, "notes": notes, "footing": footing}
    values |= {"totals": totals, "functions": _TOTALS, "function": function}
    return visit.render("tables/grid.html", table=table, page=page, editable=editable, **values)


@router.get("/tables/{table_id}/history")
def list_versions(visit: CurrentVisit, table_id: str) -> Response:
    with visit.runtime.database.read() as session:
        table = service.table_with_id(session, visit.owner, table_id)
        versions = history.list_versions(session, table, visit.from_query(PageQuery))
    return visit.render("tables/history.html", table=table, versions=versions)


@router.get("/tables/{table_id}/history/{number}")
def changes_of_version(visit: CurrentVisit, table_id: str, number: Version) -> Response:
    with visit.runtime.database.read(snapshot=True) as session:
        table = service.table_with_id(session, visit.owner, table_id)
        version = history.get_version(session, table, number)
        changes = history.list_changes(session, table, number, visit.from_query(ChangesQuery))
    columns, rows = side_by_side(changes.items)
    values: dict[str, Any] = {"rows": rows, "columns": columns, "next_cursor": changes.next_cursor}
    return visit.render("tables/changes.html", table=table, version=version, **values)


def _where(visit: Visit) -> dict[str, Any] | None:
    column, test, value = (visit.query.get(name, "") for name in ("column", "test", "value"))
    if test and test not in _TESTS:
        raise Invalid(f"test must be one of {', '.join(_TESTS)}.")
    if column and test == "empty":
        return {column: None}
    return {column: {test or "contains": value}} if column and value else None
