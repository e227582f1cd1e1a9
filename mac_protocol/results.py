"""What a tool gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Target:
    """The thing a call acts on. Targets stay on the owner's Mac page after the call's content is erased.

    An approval holds only while `id` and `version` are what they were when the card was made.
    """

    kind: str  # "file", "calendar", "recipient", ...
    label: str  # as the owner would name it
    id: str = ""  # the fixed identifier; the label stands in where there is none
    version: str = ""  # whatever changes when the thing does: a modification date, a file's identity


@dataclass(frozen=True)
class Item:
    """One row of a result, as the dashboard shows it on a card. All of it is plain text."""

    kind: str  # "file", "mail", "event", "reminder", "note", "contact", "photo", "message", "place", "info", ...
    title: str
    subtitle: str = ""  # sender, folder, calendar
    when: str = ""  # already worded, in the Mac's zone
    body: str = ""  # an excerpt
    badges: Sequence[str] = ()  # "Unread", "Overdue"
    details: Mapping[str, str] = field(default_factory=dict)
    opens: tuple[str, Mapping[str, Any]] | None = None  # the tool and arguments that show it on the Mac


@dataclass(frozen=True)
class Image:
    data: bytes
    media_type: str = "image/png"


@dataclass(frozen=True)
class View:
    """What the contained browser shows now, for the owner's Mac page."""

    image: Image
    title: str
    url: str


@dataclass(frozen=True)
class Result:
    text: str  # compact, for a model; the owner's content goes through `mac_protocol.content` first
    data: Mapping[str, Any] = field(default_factory=dict)  # JSON values, for programs
    items: Sequence[Item] = ()
    images: Sequence[Image] = ()
    disclosed: Mapping[str, int] = field(default_factory=dict)  # plural kind -> count: {"emails": 3}
    targets: Sequence[Target] = ()  # known only afterwards, such as a file's place in the Trash
