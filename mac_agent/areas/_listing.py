"""Wording that the mail, notes, messages and music tools share."""

from collections.abc import Iterable

from mac_protocol.content import line

MAX_NAMES = 40


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def showing(shown: int, total: int, noun: str) -> str:
    return counted(total, noun) if shown == total else f"Showing {shown} of {counted(total, noun)}"


def names(values: Iterable[str], limit: int = MAX_NAMES) -> tuple[str, int]:
    """The owner's names for things, quoted and neutralised, and how many of them that discloses."""
    distinct = list(dict.fromkeys(values))
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    listed = ", ".join(f'"{line(value)}"' for value in distinct[:limit])
    return (listed or "none") + more, min(len(distinct), limit)
