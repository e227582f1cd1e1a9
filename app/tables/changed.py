"""`changed_since`: how one version of a table differs from an earlier one."""

import json
from collections import Counter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select

from app.core.arguments.warnings import warn
from app.core.storage.session import Session
from app.tables.checks import MAX_ROWS
from app.tables.comparing import identity
from app.tables.models import Cells, TableRow


class Changed(NamedTuple):
    # Of the rows that are new, or whose cells differ. One that only moved, or was changed back, is not among them.
    positions: set[int]
    # The keys of the rows that are gone. With no key, the rows themselves, and so also an edited row's old form.
    deleted: list[Any]


def changed_rows(
    session: Session, table_id: str, rows: ColumnElement[bool], key: str | None, since: int, version: int
) -> Changed:
    """`rows` are those of `version`."""
    ended = (TableRow.since <= since, TableRow.until > since, TableRow.until <= version)
    earlier = select(TableRow.cells).where(TableRow.table_id == table_id, *ended).order_by(TableRow.position)
    before = session.scalars(earlier).all()
    unmatched, positions, keys = Counter(map(_spelled, before)), set(), set()
    later = select(TableRow.position, TableRow.cells).where(rows, TableRow.since > since).order_by(TableRow.position)
    for position, cells in session.execute(later):
        keys.add(key and identity(cells.get(key)))
        if unmatched[spelled := _spelled(cells)]:
            unmatched[spelled] -= 1
        else:
            positions.add(position)
    if key:
        deleted = [cells.get(key, cells) for cells in before if identity(cells.get(key)) not in keys]
    else:
        deleted = [json.loads(spelled) for spelled in unmatched.elements()]
    if len(deleted) > MAX_ROWS:
        warn(f"deleted has only the first {MAX_ROWS:,} of {len(deleted):,} rows. Read the table afresh.")
    return Changed(positions, deleted[:MAX_ROWS])


def _spelled(cells: Cells) -> str:
    return json.dumps(cells, sort_keys=True)
