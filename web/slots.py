"""The places where a module of `web.pages` adds to the shared pages, by calling these as it is imported."""

from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from app.core.storage.session import Session

# Given the id of the page's subject, the values that a slot's template is rendered with.
Loader = Callable[[Session, str], dict[str, Any]]


@dataclass(frozen=True)
class Place:
    label: str
    path: str
    order: int
    icon: str = ""
    key: str = ""
    also: tuple[str, ...] = ()
    badge: Callable[[Session], int] | None = None


@dataclass(frozen=True)
class Panel:
    template: str
    load: Loader
    order: int


@dataclass(frozen=True)
class InboxBody:
    template: str
    load: Loader | None
    edits: Callable[[Session, str, dict[str, str]], dict[str, Any]] | None


NAVIGATION: list[Place] = []
VAULT_TABS: list[Place] = []
SETTINGS_SECTIONS: list[Place] = []
AGENT_PANELS: list[Panel] = []
INBOX_BODIES: dict[str, InboxBody] = {}

_ORDER = attrgetter("order")


def nav_item(
    label: str,
    path: str,
    *,
    icon: str,
    key: str,
    order: int,
    also: tuple[str, ...] = (),
    badge: Callable[[Session], int] | None = None,
) -> None:
    """`g` then `key` goes there. It is marked on pages under `path` and `also`. Activity is 60, Settings 90."""
    insort(NAVIGATION, Place(label, path, order, icon, key, also, badge), key=_ORDER)


def vault_tab(label: str, path: str, *, order: int) -> None:
    """Entries is 10."""
    insort(VAULT_TABS, Place(label, path, order), key=_ORDER)


def settings_section(label: str, path: str, *, order: int) -> None:
    """`path` is under /settings. The first sections are 10 to 50."""
    insort(SETTINGS_SECTIONS, Place(label, path, order), key=_ORDER)


def agent_panel(template: str, load: Loader, *, order: int = 50) -> None:
    """A template for the side of an agent's page. It gets `agent` and what `load(session, agent_id)` returns."""
    insort(AGENT_PANELS, Panel(template, load, order), key=_ORDER)


def inbox_body(
    kind: str,
    template: str,
    load: Loader | None = None,
    edits: Callable[[Session, str, dict[str, str]], dict[str, Any]] | None = None,
) -> None:
    """How an Inbox item of this kind is shown. The template gets `item` and what `load(session, subject_id)` returns.

    It stands inside the item's form, above a button for each resolution. Fields named `edits.NAME` become the `edits`
    of an approval: as text, or as `edits(session, subject_id, fields)` converts them.
    """
    INBOX_BODIES[kind] = InboxBody(template, load, edits)
