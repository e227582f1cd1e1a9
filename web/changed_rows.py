"""Changed rows as the history and the Inbox show them."""

from collections.abc import Iterable

from app.tables.comparing import as_text, same_value
from app.tables.schemas import RowChange

# For each column: the text that stayed, the text that went and the text that came.
ShownCells = dict[str, tuple[str, str, str]]


def side_by_side(changes: Iterable[RowChange]) -> tuple[list[str], list[tuple[str, ShownCells]]]:
    """The columns, and each row with what became of it."""
    rows: list[tuple[str, ShownCells]] = [(each.change, _cells(each)) for each in changes]
    return list(dict.fromkeys(name for _, cells in rows for name in cells)), rows


def _cells(change: RowChange) -> ShownCells:
    before, after = change.before or {}, change.after or {}
    pairs = {name: (before.get(name), after.get(name)) for name in after | before}
    return {
        name: (as_text(new), "", "") if same_value(old, new) else ("", as_text(old), as_text(new))
        for name, (old, new) in pairs.items()
    }
