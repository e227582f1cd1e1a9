"""A prepared call: its class, its targets, the card the owner sees, and the function that carries it out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal

from mac_protocol.results import Result, Target


class Risk(StrEnum):
    """A tool's class, from the one that reaches least far. A grant of one class implies no other."""

    READ = "read"
    DRAFT = "draft"
    WRITE = "write"
    SEND = "send"
    DESTRUCTIVE = "destructive"

    @property
    def reach(self) -> int:
        return list(Risk).index(self)

    @property
    def needs_card(self) -> bool:
        return self.reach >= Risk.WRITE.reach


@dataclass(frozen=True)
class CardField:
    """A line of a card. With `argument` the owner can edit it, and the edit replaces that argument.

    `kind` chooses the input; a `list` is edited as one value per line. An emptied field removes its argument, except
    that a required text becomes the empty string. `retargets` marks an argument that chooses the target.
    """

    label: str
    value: str | int | bool | Sequence[str] | None
    argument: str | None = None
    kind: Literal["text", "multiline", "number", "boolean", "date", "datetime", "list"] = "text"
    retargets: bool = False

    @property
    def text(self) -> str:
        if isinstance(self.value, bool):
            return "yes" if self.value else "no"
        if isinstance(self.value, str | int | None):
            return "" if self.value is None else str(self.value)
        return "\n".join(self.value)


@dataclass(frozen=True)
class Card:
    title: str  # "Create note"
    fields: Sequence[CardField] = ()
    note: str = ""
    verb: str = "Approve"  # on the button: "Create", "Send"
    warning: str = ""  # `send` and `destructive` calls get a general one where this is empty


@dataclass(frozen=True)
class Plan:
    """Making a plan changes nothing; `perform` does, at most once.

    A card can outlive the process, so the plan is made again on approval, from the original arguments, then `pinned`,
    then the owner's edits, with `Context.now` as it was the first time. If the targets differ, nothing runs.
    """

    perform: Callable[[], Result]
    card: Card | None = None  # required from `write` up
    targets: Sequence[Target] = ()
    pinned: Mapping[str, Any] = field(default_factory=dict)  # {"change": None, "level": 65}; None removes an argument
    risk: Risk | None = None  # this call's class, where preparing showed that it is not the declared one
    reversible: bool | None = None  # by default, everything but `send` and `destructive`
    leaves_mac: bool | None = None  # by default, `send` calls and network tools
