"""Fitting a heartbeat's result into `max_chars`."""

import json
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from types import NoneType
from typing import Any, Generic, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json, to_jsonable_python

from app.core.arguments.fields import excerpt

T = TypeVar("T")
_FLAT = frozenset({str, int, float, bool, datetime, NoneType})

_size_as_json = json.JSONEncoder(ensure_ascii=False, default=lambda value: to_jsonable_python(value, by_alias=True))


def chars(value: Any) -> int:
    """Counted with a space after each comma and colon, so that the result fits however a client writes it out."""
    return len(_size_as_json.encode(value))


def _quick_chars(value: Any) -> int:
    """The same, and several times quicker for a text or a model with nothing nested in it."""
    fields = vars(value).values() if isinstance(value, BaseModel) else ()
    if not _FLAT.issuperset(map(type, fields)):
        return chars(value)
    return len(to_json(value, by_alias=True).decode()) + 2 * len(fields)


class Part(Generic[T]):
    """One list of the result. It takes its candidates in order, and makes no more of them than it needs."""

    def __init__(self, candidates: Iterable[T], *, may_skip: bool = False) -> None:
        self.taken: list[T] = []
        self._candidates = iter(candidates)
        self._next: T | None = None
        self._may_skip = may_skip

    def take(self, room: int, *, only_one: bool = False) -> int:
        """Take what fits, and return the characters used."""
        used = 0
        while not (only_one and used) and (candidate := self._next or next(self._candidates, None)) is not None:
            self._next = None
            size = _quick_chars(candidate) + len(", ")
            if used + size <= room:
                self.taken.append(candidate)
                used += size
            elif not self._may_skip:
                self._next = candidate
                break
        return used


class Turns(Generic[T]):
    """One list of the result that has several sources. They take turns, so that none crowds out the others."""

    def __init__(self, sources: Iterable[Iterable[T]]) -> None:
        self._parts = [Part(source) for source in sources]

    @property
    def taken(self) -> list[T]:
        return [each for part in self._parts for each in part.taken]

    def take(self, room: int) -> int:
        used, waiting = 0, deque(sorted(self._parts, key=lambda part: len(part.taken)))
        while waiting:
            part = waiting.popleft()
            if size := part.take(room - used, only_one=True):
                used += size
                waiting.append(part)
        return used


def share_out(room: int, parts: list[tuple[Part[Any] | Turns[Any], float]]) -> int:
    """Each part first gets up to its share, so that none crowds out the rest. Then they take what is left, in order.

    Returns the room that is still free.
    """
    left = room
    for part, share in parts:
        left -= part.take(min(left, int(room * share)))
    for part, _ in parts:
        left -= part.take(left)
    return left


@dataclass
class Cut:
    """A text of which the result holds only the start."""

    shown: str
    # All of it, or more than could ever fit.
    whole: str


def lengthen(cuts: list[Cut], room: int) -> None:
    """Give each text whole, in order, where the room allows. Those that remain cut share the rest of the room."""
    too_long = []
    for cut in cuts:
        if (more := chars(cut.whole) - chars(cut.shown)) <= room:
            cut.shown, room = cut.whole, room - more
        else:
            too_long.append(cut)
    for place, cut in enumerate(too_long):
        before = chars(cut.shown)
        cut.shown = _longest_excerpt(cut, before + room // (len(too_long) - place))
        room -= chars(cut.shown) - before


def _longest_excerpt(cut: Cut, most_chars: int) -> str:
    # Quotes and line breaks take two characters in JSON, so the length has to be searched for.
    lengths = range(len(cut.shown) + 1, min(len(cut.whole), most_chars))
    fitting = bisect_right(lengths, most_chars, key=lambda length: chars(excerpt(cut.whole, length)))
    return excerpt(cut.whole, lengths[fitting - 1]) if fitting else cut.shown
