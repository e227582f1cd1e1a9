"""Suggests the name that was probably meant."""

from collections.abc import Iterable
from difflib import get_close_matches


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append, or nothing when no known name is close."""
    by_lower_case = {name.lower(): name for name in known}
    close = get_close_matches(word[:100].lower(), by_lower_case, n=1, cutoff=cutoff)
    return f" Did you mean {by_lower_case[close[0]]!r}?" if close else ""
