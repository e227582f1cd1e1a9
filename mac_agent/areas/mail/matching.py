"""How `from` and the words of a query match a message."""

import re
from collections.abc import Callable, Sequence

from mac_agent.areas._search_terms import unaccented
from mac_agent.areas.contacts import book
from mac_agent.areas.mail.model import Person, Sender
from mac_agent.context import Context
from mac_protocol.errors import Invalid

MAX_CONTACTS = 10
MAX_ADDRESSES = 20
_WORD = re.compile(r"[^\W_]+")
_ADDRESS = re.compile(r"[^\s<>‹›\"(]*@[^\s<>‹›\")]+")


def sender_of(context: Context, text: str) -> Sender:
    """A search never asks for access to Contacts."""
    if not _WORD.search(text):
        raise Invalid("from takes a name, a company or an email address.")
    if _ADDRESS.search(text) or not book.readable(context):
        return Sender(text)
    addresses = [email.value.lower() for contact in book.named(text)[:MAX_CONTACTS] for email in contact.emails]
    return Sender(text, frozenset(addresses[:MAX_ADDRESSES]))


def _all_start_words(wanted: Sequence[str], text: str) -> bool:
    text = unaccented(text)
    if wanted[0] not in text:
        return False
    words = _WORD.findall(text)
    return all(any(word.startswith(each) for word in words) for each in wanted)


def sender_test(sender: Sender) -> Callable[[str, str], bool]:
    """A function of a message's sender name and address."""
    if given := _ADDRESS.search(sender.text):
        exact = given[0].lower()
        return lambda _, address: address.lower().endswith(exact) if exact[0] == "@" else address.lower() == exact
    wanted = _WORD.findall(unaccented(sender.text))

    def test(name: str, address: str) -> bool:
        by_address = len(wanted) == 1 or not name
        return (
            address.lower() in sender.addresses
            or _all_start_words(wanted, name)
            or (by_address and _all_start_words(wanted, address))
        )

    return test


def has_terms(terms: Sequence[str], subject: str, sender: Person) -> bool:
    headers = unaccented(f"{subject}\n{sender.name}\n{sender.address}")
    return all(unaccented(term) in headers for term in terms)
