"""The rows of a file that a table does not have, and has never had."""

import hashlib
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from app.core.arguments.jsontext import compact
from app.core.arguments.warnings import warn
from app.core.storage.session import Session
from app.tables.checks import matching_column
from app.tables.comparing import as_text, identity, spelling
from app.tables.models import Cells, Table
from app.tables.modes import Batch
from app.tables.reading import earlier_states, every_row, snapshot


def only_new(session: Session, table: Table, batch: Batch, key: str | None) -> Batch:
    """With no key, a row is known by its cells. One that the file has three times and the table twice is new once."""
    shared = {name: column for name in batch.columns if (column := matching_column(name, table.columns))}
    key = matching_column(key, table.columns) if key else table.key
    if key:
        shared = {name: column for name, column in shared.items() if column == key}
    if not shared:
        return batch
    # A file that came from an export spells a cell as it is stored, and any other as an import stored it.
    spellings = (
        [partial(identity, twins=set(table.twin_keys or ()))]
        if key
        else [spelling, lambda value: as_text(value).strip()]
    )
    # For each print, the numbers of the stored rows that have it. Earlier states are negative.
    stored: dict[bytes, list[int]] = {}
    for sign, rows in ((-1, earlier_states(session, table)), (1, every_row(session, snapshot(session, table)))):
        for number, cells in enumerate(rows, 1):
            for each in {_print(cells, shared.values(), spell) for spell in spellings}:
                stored.setdefault(each, []).append(sign * number)
    new, matched = [], set[int]()
    for index, cells in enumerate(batch.rows):
        forms = [cells, batch.as_written[index]] if batch.as_written else [cells]
        alike = [stored.get(_print(form, shared, spellings[0]), []) for form in forms]
        for numbers in alike:
            while numbers and numbers[-1] in matched and not key:
                numbers.pop()
        if found := [numbers[-1] for numbers in alike if numbers]:
            matched.add(max(found))
        else:
            new.append(index)
    if gone := sum(number < 0 for number in matched):
        warn(f"Left out {gone:,} of the file's rows that the table once had, and that were deleted or changed since.")
    return batch.only(new)


def _print(cells: Cells, columns: Iterable[str], spell: Callable[[Any], str]) -> bytes:
    return hashlib.blake2b(compact([spell(cells.get(name)) for name in columns]).encode(), digest_size=16).digest()
