"""`group_by` and `aggregate`. Cells count as filters read them, and one that leaves a sum open refuses it."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from app.core.arguments.warnings import did_you_mean
from app.core.errors import Invalid
from app.tables.checks import known_column, matching_column
from app.tables.comparing import fold, identity
from app.tables.judging import Judge, Row, Term
from app.tables.models import Cells

FUNCTIONS = ("sum", "count", "avg", "min", "max")
_OTHER_NAMES = {"average": "avg", "mean": "avg", "total": "sum"}
_AVERAGE_DIGITS = 15


class Aggregate(NamedTuple):
    # None counts the rows.
    column: str | None
    function: str

    @property
    def name(self) -> str:
        return "count" if self.column is None else f"{self.column}_{self.function}"


def aggregates_of(wanted: dict[str, Any] | None, columns: Sequence[str], groups: Sequence[str]) -> list[Aggregate]:
    found = [] if wanted else [Aggregate(None, "count")]
    for name, functions in (wanted or {}).items():
        is_rows = name.strip() == "*" and not matching_column(name, columns)
        column = None if is_rows else known_column(name, columns, "aggregate")
        for word in functions if isinstance(functions, list) and functions else str(functions).split(","):
            function = _OTHER_NAMES.get(plain := str(word).strip().lower(), plain)
            if function not in (known := ("count",) if is_rows else FUNCTIONS):
                hint = did_you_mean(function, known)
                raise Invalid(
                    f"aggregate: {function[:60]!r} cannot be taken of {name!r}.{hint} Use {', '.join(known)}."
                )
            found.append(Aggregate(column, function))
    if clash := next((each.name for each in found if each.name in groups), None):
        raise Invalid(f"aggregate: {clash!r} would name both a total and a column of group_by. Ask for another total.")
    return list(dict.fromkeys(found))


def grouped(judge: Judge, rows: list[Row], groups: Sequence[str], aggregates: Sequence[Aggregate]) -> list[Cells]:
    """In the order in which they first appear, and under their first spelling: Won and won are one group."""
    members: dict[tuple[str, ...], list[Row]] = {} if groups else {(): []}
    for row in rows:
        name = tuple((identity if column == judge.key else fold)(row.cells[column]) for column in groups)
        members.setdefault(name, []).append(row)
    return [
        {column: some[0].cells[column] for column in groups}
        | {each.name: total_of(judge, some, each) for each in aggregates}
        for some in members.values()
    ]


def total_of(judge: Judge, rows: list[Row], aggregate: Aggregate) -> Any:
    column, function = aggregate
    if column is None:
        return len(rows)
    filled = [row for row in rows if fold(row.cells[column])]
    if function == "count":
        return len(filled)
    if function in ("min", "max"):
        return judge.ordered(filled, [Term(column, function == "max")])[0].cells[column] if filled else None
    if not (amounts := judge.amounts(filled, column, f"aggregate: {function} of {column!r}")):
        return 0 if function == "sum" else None
    total = sum(amounts, Decimal(0))
    if function == "avg":
        total = Decimal(f"{total / len(amounts):.{_AVERAGE_DIGITS}g}")
    return int(total) if total == total.to_integral_value() else float(total)
