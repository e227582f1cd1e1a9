"""One bad item never ends a listing. It is left out and counted, and the tool's answer says how many there were."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TypeVar

from mac_protocol.errors import MacError, NotFound, Unreadable
from mac_protocol.plans import Plan
from mac_protocol.results import Result

Raw = TypeVar("Raw")
Read = TypeVar("Read")
log = logging.getLogger(__name__)
_counts: ContextVar[Counter[str]] = ContextVar("skipped")


def count(kind: str, number: int = 1) -> None:
    """`kind` is a plural, such as "events"."""
    _counts.get(Counter())[kind] += number


def at_least(kind: str, number: int) -> None:
    """For a list that one call may read several times."""
    counts = _counts.get(Counter())
    counts[kind] = max(counts[kind], number)


@contextmanager
def if_bad(kind: str) -> Iterator[None]:
    """Around the reading of one item. Orbit's own errors concern the whole call, so they pass."""
    try:
        yield
    except MacError:
        raise
    except Exception as error:  # A nil where Apple promises a value, an impossible date, an Objective-C exception.
        log.debug("One of the %s was skipped: %s", kind, type(error).__name__)
        count(kind)


def each(kind: str, items: Iterable[Raw], read: Callable[[Raw], Read]) -> list[Read]:
    """What could be read. If there are several and none could, the fault lies with the store."""
    given, found = list(items), []
    for item in given:
        with if_bad(kind):
            found.append(read(item))
    if len(given) > 1 and not found:
        raise Unreadable(f"None of the {len(given)} {kind} could be read.")
    return found


def present(kind: str, rows: Iterable[Read | None]) -> list[Read]:
    """A script answers null for an item that the app failed to give."""
    given = list(rows)
    at_least(kind, given.count(None))
    return [row for row in given if row is not None]


def _notice(counts: Counter[str]) -> str:
    return f"[Left out as unreadable: {', '.join(f'{kind}: {number}' for kind, number in counts.items())}.]"


def reported(run: Callable[[], Result | Plan]) -> Result | Plan:
    """Runs a tool, and adds what it skipped to its result, or to its word that something was not found."""
    counts = Counter[str]()
    token = _counts.set(counts)
    try:
        answer = run()
    except NotFound as error:
        if +counts:
            error.args = (f"{error} {_notice(+counts)}",)
        raise
    finally:
        _counts.reset(token)
    if not +counts or isinstance(answer, Plan):
        return answer
    return replace(answer, text=f"{answer.text}\n{_notice(+counts)}", data={**answer.data, "skipped": dict(+counts)})
