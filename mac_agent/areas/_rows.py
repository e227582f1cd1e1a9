"""Lists of events, reminders and the like, kept within the size of one result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mac_protocol.content import combined, defused, real, wrap
from mac_protocol.results import Item, Result

MAX_ROWS_CHARS = 36_000
MAX_NOTES_CHARS = 16_000


@dataclass(frozen=True)
class Row:
    text: str
    data: Mapping[str, Any]
    item: Item
    notes: str = ""


def listing(kind: str, tag: str, heading: str, rows: Iterable[Row], total: int, **data: Any) -> Result:
    """`rows` under `heading`. `total` counts all that matched, of which `rows` may be the first few."""
    lines, kept, left, notes_left, without_notes = [], [], MAX_ROWS_CHARS, MAX_NOTES_CHARS, 0
    advice = "Raise limit or narrow the search."
    for row in rows:
        notes = row.notes if len(row.notes) <= notes_left else ""
        text = f"- {row.text} | notes: {notes}" if notes else f"- {row.text}"
        left -= len(text) + 1
        if left < 0:
            advice = "More do not fit in one result; narrow the search."
            break
        notes_left -= len(notes)
        without_notes += notes != row.notes
        lines.append(text)
        kept.append(replace(row, data={**row.data, "notes": notes} if notes else row.data, notes=notes))
    parts = [heading, wrap(tag, "\n".join(lines)) if lines else ""]
    if len(kept) < total:
        parts.append(f"[Showing {len(kept)} of {total}. {advice}]")
    if without_notes:
        parts.append(f"[The notes of {without_notes} {kind} did not fit and are left out.]")
    return Result(
        "\n".join(filter(None, parts)),
        {kind: [row.data for row in kept], "total": total, "truncated": len(kept) < total, **data},
        items=[replace(row.item, body=row.notes or row.item.body) for row in kept],
        disclosed={kind: len(kept)},
    )


def single(kind: str, tag: str, heading: str, row: Row) -> Result:
    """One item as it is after a change. Its notes stay out: the caller asked to write, not to read."""
    return replace(listing(kind, tag, heading, [replace(row, notes="")], 1), data=row.data)


def _text(value: object) -> str:
    """`str` would copy a defused text, which then no longer knows its brackets."""
    return value if isinstance(value, str) else str(value)


def joined(*parts: object) -> str:
    """The parts of a row that are there."""
    return combined(" | ", (_text(part) for part in parts if part))


def first_of(shown: Iterable[object], hidden: int) -> str:
    return defused(", ".join(real(_text(each)) for each in shown) + (f" and {hidden} more" if hidden > 0 else ""))
