"""Things a caller should know about a call that succeeded. They come back in the result's `warnings`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

_MOST = 20
_collected: ContextVar[list[str]] = ContextVar("warnings")


@contextmanager
def collect_warnings() -> Iterator[list[str]]:
    warnings: list[str] = []
    token = _collected.set(warnings)
    try:
        yield warnings
    finally:
        _collected.reset(token)


def warn(text: str) -> None:
    warnings = _collected.get([])
    if text not in warnings and len(warnings) < _MOST:
        warnings.append(text)


def closest(word: str, known: Iterable[str], cutoff: float = 0.75) -> str | None:
    return next(iter(get_close_matches(word[:200], list(known), n=1, cutoff=cutoff)), None)


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.75) -> str:
    """A sentence to append, or nothing when no known word is close."""
    match = closest(word, known, cutoff)
    return f" Did you mean {match!r}?" if match else ""
