"""Handles, which are phone numbers and addresses, and the people behind them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from mac_agent.areas._rows import first_of
from mac_agent.areas.contacts import book
from mac_agent.areas.messages.store import Chat
from mac_agent.context import Context
from mac_protocol.content import defused, fold, line, owners_line, real, visible

_NUMBER = re.compile(r"\+?[\d\s()./‑-]*\d[\d\s()./‑-]*")
_ADDRESS = re.compile(r"[^\s@‹›,;]+@[^\s@‹›,;]+\.[^\s@‹›,;]+")
_MIN_NATIONAL_DIGITS = 7
_NAMED_MEMBERS = 4


def handle_in(text: str) -> str | None:
    """A number or address in the form that Messages stores. None for a name."""
    text = visible(text).strip().lower()
    if _ADDRESS.fullmatch(text):
        return text
    if len(text) > 50 or not _NUMBER.fullmatch(text):
        return None
    digits = re.sub(r"\D", "", text.replace("(0)", ""))
    return f"+{digits.removeprefix('00')}" if text.startswith(("+", "00")) else digits


def same(given: str, stored: str) -> bool:
    """A number without its country code fits the stored one that ends with it."""
    stored = stored.lower()
    if given == stored or given[0] == "+" or "@" in given:
        return given == stored
    national = given.lstrip("0")
    return len(national) >= _MIN_NATIONAL_DIGITS and stored.endswith(national) and len(stored) - len(national) <= 4


def any_same(handles: Iterable[str]) -> Callable[[str], bool]:
    wanted = [handle for text in handles if (handle := handle_in(text))]
    return lambda stored: any(same(handle, stored) for handle in wanted)


class People:
    """Names from Contacts, if Orbit may already read it: reading messages never asks for that."""

    def __init__(self, context: Context) -> None:
        self.readable = book.readable(context)
        self.notes = [] if self.readable else [f"People are shown by number or address. {book.why_unreadable(context)}"]

    @cached_property
    def _known(self) -> dict[str, list[tuple[str, str]]]:
        """Every contact's handles with the name, by their endings. One read is quicker than one per handle."""
        known = defaultdict(list)
        for contact in book.everyone() if self.readable else ():
            for each in (*contact.phones, *contact.emails):
                if handle := handle_in(each.value):
                    known[handle[-_MIN_NATIONAL_DIGITS:]].append((handle, contact.name))
        return known

    def name(self, handle: str) -> str:
        near = self._known.get(handle.lower()[-_MIN_NATIONAL_DIGITS:], ())
        return line(" or ".join(dict.fromkeys(name for theirs, name in near if same(theirs, handle))), 80)

    def sender(self, handle: str | None) -> str:
        return "Me" if handle is None else self.name(handle) or line(handle, 80) or "Unknown"

    def full(self, handle: str) -> str:
        name, shown = self.name(handle), owners_line(handle, 80)
        return defused(f"{real(name)} ({shown})" if name else shown)

    def title(self, chat: Chat) -> str:
        if chat.name:
            return line(chat.name, 100)
        rest = len(chat.handles) - _NAMED_MEMBERS
        return first_of(map(self.sender, chat.handles[:_NAMED_MEMBERS]), rest) or line(chat.identifier)

    def test(self, person: str) -> Callable[[str], bool]:
        """Whether a stored handle belongs to the person of this name, number or address."""
        if handle_in(person):
            return any_same([person])
        contacts = book.named(person) if self.readable else []
        contacts = [contact for contact in contacts if fold(contact.name) == fold(person)] or contacts
        return any_same(each.value for contact in contacts for each in (*contact.phones, *contact.emails))
