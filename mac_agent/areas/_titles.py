"""Finds calendars, lists and albums by the name a caller gives, and never guesses."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from mac_agent.areas import _listing
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, NotFound

T = TypeVar("T")


def key(name: str) -> str:
    """A name as it was shown, without case and accents."""
    return fold(line(name))


def offered(names: Iterable[str], noun: str) -> tuple[str, dict[str, int]]:
    """Names for an error message, and the count of them that it discloses."""
    listed, count = _listing.names(sorted(names, key=lambda name: (key(name), name)))
    return listed, {f"names of {noun}s": count}


def by_title(
    wanted: str,
    things: Sequence[T],
    noun: str,
    title: Callable[[T], str],
    name: Callable[[T], str],
    shown: Callable[[T], str],
) -> list[T]:
    """All things with that title, else with that second `name`, else those of the only title that starts so."""
    wanted_key = key(wanted)
    for read in (title, name):
        if exact := [thing for thing in things if key(read(thing)) == wanted_key]:
            return exact
    begun = [thing for thing in things if wanted_key and key(title(thing)).startswith(wanted_key)]
    if len({key(title(thing)) for thing in begun}) == 1:
        return begun
    names, disclosed = offered(map(shown, begun or things), noun)
    if begun:
        raise Ambiguous(f'Several {noun}s fit "{line(wanted)}". Ask which is meant: {names}.', disclosed=disclosed)
    raise NotFound(f'There is no {noun} "{line(wanted)}". These exist: {names}.', disclosed=disclosed)
