"""The totals under a table's page."""

import re
from dataclasses import dataclass, field
from typing import Any

from app.core.arguments.warnings import warn
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.tables.checks import matching_column
from app.tables.grouping import Aggregate, total_of
from app.tables.meanings import Style, meaning
from app.tables.models import Table
from app.tables.reading import RowPage, matching_rows, read_page
from app.tables.schemas import OwnerRowQuery

# Such as a postcode or a phone number.
_CODE = re.compile(r"[0+]\d+")


@dataclass
class Totals:
    of: dict[str, Any] = field(default_factory=dict)
    # Why a column has none.
    refusals: list[str] = field(default_factory=list)


def columns_of_amounts(page: RowPage) -> list[str]:
    """Going by the rows of this page."""

    def holds_amounts(cells: list[Any]) -> bool:
        kinds = [kind for cell in cells if (kind := meaning(cell, Style()).kind) != "none"]
        return 2 * kinds.count("number") > len(kinds) and not any(_CODE.fullmatch(str(cell)) for cell in cells)

    columns = (column for column in page.columns if column != page.snapshot.key)
    return [column for column in columns if holds_amounts([row.get(column) for row in page.rows])]


def column_totals(session: Session, page: RowPage, query: OwnerRowQuery, function: str) -> Totals:
    """Of all rows that match, and not only this page's."""
    totals = Totals()
    if columns := columns_of_amounts(page):
        judge, rows = matching_rows(session, page.snapshot, query, query.q, columns)
        for column in columns:
            try:
                totals.of[column] = total_of(judge, rows, Aggregate(column, function))
            except Invalid as error:
                totals.refusals.append(error.detail)
    return totals


def groups_with_totals(session: Session, table: Table, query: OwnerRowQuery, function: str) -> RowPage:
    """Each group's number of rows, and its total of every column that has one."""
    plain = query.model_copy(update={"group_by": None, "aggregate": None, "order_by": None})
    first = read_page(session, table, plain, text=query.q)
    totals = column_totals(session, first, plain, function)
    for refusal in totals.refusals:
        warn(refusal)
    aggregate = {"*": "count"} | {column: function for column in totals.of if column not in (query.group_by or ())}
    # The order that was chosen for the rows, or for another total, may name a column that the groups lack.
    names = [*(query.group_by or ()), "count", *(f"{column}_{function}" for column in aggregate)]
    order = query.order_by if matching_column((query.order_by or "").removeprefix("-"), names) else None
    grouped = query.model_copy(update={"aggregate": aggregate, "order_by": order})
    return read_page(session, table, grouped, text=query.q, skip=query.offset)
