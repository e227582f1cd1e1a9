"""What an import would overwrite. The owner is shown that first, and confirms exactly that."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import aliased

from app.core.arguments.jsontext import compact
from app.core.errors import Conflict
from app.core.storage.session import Session
from app.tables.checks import shortened
from app.tables.comparing import identity
from app.tables.models import CURRENT, Cells, Table, TableRow
from app.tables.reading import FETCHED_AT_ONCE
from app.tables.schemas import Overwrite

_MOST_LISTED, _MOST_LISTED_CHARS, _MOST_IN_WORDS = 1000, 1024**2, 10


@dataclass
class Overwrites:
    listed: list[Overwrite]
    cells: int
    rows: int
    # Stands for all of them, listed or not, so it stops fitting as soon as the import would overwrite anything else.
    confirm: str

    @property
    def summary(self) -> str:
        counts = (("overwrite", self.cells, "cell"), ("delete", self.rows, "row"))
        done = " and ".join(f"{verb} {n:,} stored {noun}{'s' * (n != 1)}" for verb, n, noun in counts if n)
        return f"This import would {done}"


class Unconfirmed(Conflict):
    code = "would_overwrite"

    def __init__(self, found: Overwrites, *, outdated: bool) -> None:
        self.found, self.outdated = found, outdated
        named = "; ".join(map(_in_words, found.listed[:_MOST_IN_WORDS]))
        super().__init__(
            f"{'The table or the file has changed since that confirm was given out. ' * outdated}{found.summary}: "
            f"{named}{'; and more' * (found.cells + found.rows > _MOST_IN_WORDS)}. Nothing was written. To go ahead, "
            f"send the file again with confirm={found.confirm}. To add only the new rows, use mode=append."
        )


def require_consent(session: Session, table: Table, confirm: str | None) -> None:
    """For the version that this transaction has just written, which a refusal rolls back."""
    found, digest, chars = Overwrites([], 0, 0, ""), hashlib.sha256(table.id.encode()), 0
    for each in _overwritten(session, table):
        text = compact(each.model_dump())
        digest.update(text.encode())
        found.cells += each.column is not None
        found.rows += each.column is None
        if len(found.listed) < _MOST_LISTED and chars < _MOST_LISTED_CHARS:
            found.listed.append(each)
            chars += len(text)
    found.confirm = digest.hexdigest()[:24]
    if found.listed and confirm != found.confirm:
        raise Unconfirmed(found, outdated=bool(confirm))


def _overwritten(session: Session, table: Table) -> Iterator[Overwrite]:
    old, new = aliased(TableRow), aliased(TableRow)
    began = select(new.came_from, new.position).where(new.table_id == table.id, new.since == table.version)
    successors = {row.came_from: row.position for row in session.execute(began)}
    ended = select(old.position).where(old.table_id == table.id, old.until == table.version).order_by(old.position)
    positions = session.scalars(ended).all()
    for start in range(0, len(positions), FETCHED_AT_ONCE):
        some = positions[start : start + FETCHED_AT_ONCE]
        before = _cells(session, table, table.version, list(some))
        after = _cells(session, table, CURRENT, [successors[each] for each in some if each in successors])
        for position in some:
            cells = before[position]
            row = cells.get(table.key) if table.key else None
            if position not in successors:
                yield Overwrite(row=row, column=None, stored=cells, imported=None)
                continue
            for column, stored in cells.items():
                imported = after[successors[position]].get(column)
                if identity(stored) not in ("", identity(imported)):
                    yield Overwrite(row=row, column=column, stored=stored, imported=imported)


def _cells(session: Session, table: Table, until: int, positions: list[int]) -> dict[int, Cells]:
    states = select(TableRow.position, TableRow.cells).filter_by(table_id=table.id, until=until)
    return {row.position: row.cells for row in session.execute(states.where(TableRow.position.in_(positions)))}


def _in_words(each: Overwrite) -> str:
    if each.column is None:
        return f"the row {shortened(each.stored if each.row is None else each.row)} goes"
    imported = "empty" if each.imported is None else shortened(each.imported)
    return f"{each.column!r} of {shortened(each.row)} goes from {shortened(each.stored)} to {imported}"
