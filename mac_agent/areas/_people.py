"""From a name to the one address or number that Contacts has for it. Anything less certain is refused."""

from typing import Literal

from mac_agent.areas._listing import names
from mac_agent.areas.contacts import book
from mac_agent.context import Context
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, NotFound

Kind = Literal["emails", "phones"]


def ways_to_reach(context: Context, name: str, *kinds: Kind) -> dict[str, str]:
    """Each address or number of the contacts of this name, with its contact's name. An exact full name wins."""
    if not book.readable(context, ask=True):
        raise book.why_unreadable(context)
    contacts = book.named(name)
    contacts = [contact for contact in contacts if fold(contact.name) == fold(name)] or contacts
    found = {
        each.value.strip().lower(): contact.name
        for contact in contacts
        for kind in kinds
        for each in getattr(contact, kind)
    }
    if not found:
        raise NotFound(f'Contacts has no address for "{line(name)}". Give the address itself, or ask the owner.')
    return found


def undecided(name: str, candidates: dict[str, str]) -> Ambiguous:
    listed, count = names(f"{person} <{address}>" for address, person in candidates.items())
    return Ambiguous(f'"{line(name)}" could be {listed}. Ask the owner which is meant.', disclosed={"contacts": count})
