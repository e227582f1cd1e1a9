"""The parts that the features bring, as the code that runs them looks them up. `app/features` lists them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")


class Wiring:
    def __init__(self, parts: Iterable[Any] = (), listeners: Iterable[tuple[type, Callable[..., None]]] = ()) -> None:
        self._parts: defaultdict[type, dict[str, Any]] = defaultdict(dict)
        self.listeners: defaultdict[type, list[Callable[..., None]]] = defaultdict(list)
        for part in parts:
            self._parts[type(part)][part.name] = part
        for event, listener in listeners:
            self.listeners[event].append(listener)

    def of(self, sort: type[T]) -> dict[str, T]:
        """The parts of one sort by name, such as `wiring.of(Tool)["search"]`."""
        return self._parts[sort]
