"""The columns by which large tables were lately filtered or ordered, held in memory.

The database has to parse every row's JSON for such a page. A held column follows writes by reading only the rows that
they changed, whichever process made them.
"""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Text, cast, func, select

from app.core.ids import new_id
from app.core.storage.session import Session
from app.core.storage.state import get_state, set_state
from app.index.arrays import Array
from app.tables.filters import SEEN, Sieve, stored_form
from app.tables.judging import Term
from app.tables.models import TableRow, TableVersion

BETWEEN = "\x1f"
# The database is quick enough with fewer rows, and more would not fit.
_FEWEST_ROWS, _MOST_ROWS = 2_000, 500_000
_MOST_COLUMNS = 8
# While it is read, a column takes several times the memory that it is then held in.
_READ_TOGETHER = 3
_MOST_BYTES = 32 * 1024**2
_REWRITTEN = "tables.rewritten"
_NO_POSITIONS, _NO_FORMS = np.zeros(0, np.int64), np.zeros(0, "S1")


@dataclass(frozen=True)
class _Column:
    version: int
    # See `HeldColumns._stamp`.
    stamp: object
    # Ascending, and the stored form at each in UTF-8, which sorts as the database does. Empty for no value.
    positions: Array
    forms: Array
    # False once a form may have been cut short. Such a column is remembered without its cells.
    is_whole: bool = True


_held: OrderedDict[tuple[str, str], _Column] = OrderedDict()
_guard = threading.Lock()


def forget_columns(session: Session) -> None:
    """After rows were erased or changed in place. Other processes notice at their next read."""
    set_state(session, _REWRITTEN, new_id("rew"))
    session.after_commit.append(_forget)


def _forget() -> None:
    with _guard:
        _held.clear()


class _Read(NamedTuple):
    """A column's cells, in no order."""

    positions: Array
    forms: list[bytes]

    @property
    def is_whole(self) -> bool:
        """False if a form may have been cut short, or a cell holds the separator."""
        is_cut = any(len(form.decode()) == SEEN for form in self.forms if len(form) >= SEEN)
        return len(self.forms) == len(self.positions) and not is_cut


def _read(session: Session, columns: list[str], rows: ColumnElement[bool]) -> list[_Read]:
    # As one string each, which arrives several times faster than a row for each cell.
    starts = (func.substr(func.coalesce(stored_form(column), ""), 1, SEEN) for column in columns)
    wanted = (func.aggregate_strings(each, BETWEEN) for each in starts)
    statement = select(func.aggregate_strings(cast(TableRow.position, Text), " "), *wanted).where(rows)
    numbers, *joined = session.execute(statement).one()
    positions = np.fromstring(numbers or "", np.int64, sep=" ")
    return [_Read(positions, (each or "").encode().split(BETWEEN.encode()) if numbers else []) for each in joined]


class HeldColumns:
    """Of one version of a table, whose rows are `rows`."""

    def __init__(self, session: Session, table_id: str, version: int, rows: ColumnElement[bool], count: int) -> None:
        self._session, self._table_id, self._version, self._rows = session, table_id, version, rows
        self._is_large = _FEWEST_ROWS <= count <= _MOST_ROWS
        self._columns: dict[str, _Column] = {}
        self._stamps: dict[int, object] = {}

    def read_together(self, names: set[str]) -> None:
        """Those that are not held yet, in one pass over the rows."""
        new = [name for name in sorted(names) if (self._table_id, name) not in _held][:_READ_TOGETHER]
        if self._is_large and len(new) > 1:
            for name, found in zip(new, _read(self._session, new, self._rows), strict=True):
                self._keep(name, self._joined(found))

    def distinct_forms(self, name: str) -> set[str] | None:
        """The first `SEEN` characters of each. None if a cell holds the separator."""
        if self._is_large and (column := self._column(name)).is_whole:
            return {form.decode() for form in set(column.forms.tolist())}
        positions, forms = self._read(name, self._rows)
        return {form.decode() for form in set(forms)} if len(forms) == len(positions) else None

    def passing(self, sieves: list[Sieve], order: list[Term]) -> Array | None:
        """The positions of the rows that pass, in that order. None where the database has to find them."""
        names = {*(sieve.column for sieve in sieves), *(term.column for term in order)}
        if not (self._is_large and 0 < len(names) <= _MOST_COLUMNS and all(self._column(n).is_whole for n in names)):
            return None
        positions = self._column(names.pop()).positions
        kept = np.arange(len(positions))
        for sieve in sieves:
            kept = kept[sieve.passes(self._column(sieve.column).forms[kept])]
        for term in reversed(order):
            kept = _ordered(kept, self._column(term.column).forms[kept], term.descends)
        return positions.take(kept)

    def _column(self, name: str) -> _Column:
        if name not in self._columns:
            column = _held.get((self._table_id, name))
            if column is None or column.stamp != self._stamp(column.version):
                column = self._joined(self._read(name, self._rows))
            elif column.version != self._version and column.is_whole:
                column = self._moved_on(name, column)
            self._keep(name, column)
        return self._columns[name]

    def _keep(self, name: str, column: _Column) -> None:
        self._columns[name] = column
        _hold((self._table_id, name), column)

    def _read(self, name: str, rows: ColumnElement[bool]) -> _Read:
        return _read(self._session, [name], rows)[0]

    def _stamp(self, version: int) -> object:
        """Tells a version from one with the same number, as after a redaction or a failover that lost writes."""
        if version not in self._stamps:
            written = select(TableVersion.created_at).filter_by(table_id=self._table_id, version=version)
            self._stamps[version] = self._session.scalar(written), get_state(self._session, _REWRITTEN)
        return self._stamps[version]

    def _moved_on(self, name: str, column: _Column) -> _Column:
        early, late = sorted((column.version, self._version))
        of_table = TableRow.table_id == self._table_id
        # `+ 0` keeps the database from starting with the wide range.
        ended = of_table & TableRow.until.between(early + 1, late) & (TableRow.since + 0 <= early)
        begun = of_table & TableRow.since.between(early + 1, late) & (TableRow.until + 0 > late)
        gone, come = (ended, begun) if late == self._version else (begun, ended)
        stay = ~np.isin(column.positions, self._session.scalars(select(TableRow.position).where(gone)).all())
        return self._joined(self._read(name, come), column.positions[stay], column.forms[stay])

    def _joined(self, found: _Read, positions: Array = _NO_POSITIONS, forms: Array = _NO_FORMS) -> _Column:
        stamp = self._stamp(self._version)
        if not found.is_whole:
            return _Column(self._version, stamp, _NO_POSITIONS, _NO_FORMS, is_whole=False)
        positions = np.concatenate([positions, found.positions])
        forms = np.concatenate([forms, np.array(found.forms, "S")])
        by_position = positions.argsort(kind="stable")
        return _Column(self._version, stamp, positions[by_position], forms[by_position])


def _hold(key: tuple[str, str], column: _Column) -> None:
    with _guard:
        _held[key] = column
        _held.move_to_end(key)
        while sum(each.positions.nbytes + each.forms.nbytes + 1024 for each in _held.values()) > _MOST_BYTES:
            _held.popitem(last=False)


def _ordered(kept: Array, forms: Array, descends: bool) -> Array:
    """Rows with no value come last, and equal ones stay in their order."""
    step = slice(None, None, -1 if descends else 1)
    filled = forms != b""
    return np.concatenate([kept[filled][step][forms[filled][step].argsort(kind="stable")][step], kept[~filled]])
