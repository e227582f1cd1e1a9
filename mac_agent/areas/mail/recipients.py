"""Who a message goes to, and which account it comes from."""

import re
from collections.abc import Sequence

from mac_agent.areas import _people as people
from mac_agent.areas.contacts import book
from mac_agent.areas.mail import mailboxes
from mac_agent.areas.mail.model import Account, Mail, Person
from mac_agent.context import Context
from mac_protocol.content import line
from mac_protocol.errors import Invalid

_PLAIN = r"[^\s@<>‹›()\[\]\\,;:\"]+"
_ADDRESS = re.compile(rf"(?:^|(?<=[\s<‹:]))({_PLAIN}@{_PLAIN}\.{_PLAIN})[>›]?\s*(?:\([^()]*\))?$")


def address_in(text: str) -> str | None:
    """The address of "a@b.example", "Name <a@b.example>" or "Name ‹a@b.example› (work)". None for a bare name."""
    if "@" not in text:
        return None
    found = _ADDRESS.search(text.strip())
    # Some contacts are named by their address, but two different ones are two recipients in one entry.
    if not found or not found[1].isprintable() or text.count("@") != text.lower().count(found[1].lower()):
        raise Invalid(f'"{line(text)}" is not one email address. Give each recipient as an entry of its own.')
    return found[1]


def _resolve(context: Context, text: str) -> Person:
    if address := address_in(text):
        # Mail shows the name in place of the address, so a name that the caller chose could hide who gets it.
        owners = book.with_email(address) if address != text.strip() and book.readable(context) else []
        return Person(owners[0].name if len(owners) == 1 else "", address)
    found = people.ways_to_reach(context, text, "emails")
    if len(found) > 1:
        raise people.undecided(text, found)
    [(address, name)] = found.items()
    return Person(name, address)


def resolved(context: Context, *lists: Sequence[str]) -> list[list[Person]]:
    """To, Cc and Bcc. An address that is named twice stays only where it comes first."""
    seen: dict[str, tuple[int, Person]] = {}
    for place, entries in enumerate(lists):
        for person in (_resolve(context, entry) for entry in entries):
            seen.setdefault(person.address.lower(), (place, person))
    return [[person for at, person in seen.values() if at == place] for place in range(len(lists))]


def own_addresses(accounts: Sequence[Account]) -> list[str]:
    return [address.lower() for account in accounts for address in account.addresses]


def of_reply(mail: Mail, own: Sequence[str], *, everyone: bool) -> list[Person]:
    """Whom Mail will address. An answer to the owner's own message goes to those who got it."""
    first = mail.to if mail.sender.address.lower() in own else mail.reply_to or [mail.sender]
    others = [person for person in (*mail.to, *mail.cc) if everyone and person.address.lower() not in own]
    found = {person.address.lower(): person for person in (*first, *others) if person.address}
    if not found:
        raise Invalid("This message has no address to answer.")
    return list(found.values())


def sender(accounts: Sequence[Account], name: str | None) -> str:
    """The From line for an account's name or one of its addresses. Empty leaves the choice to Mail."""
    if not name:
        return ""
    account = mailboxes.account_named(accounts, name)
    if not (account.enabled and account.addresses):
        raise Invalid(f'The account "{line(account.name)}" is switched off in Mail or has no address.')
    named = [address for address in account.addresses if address.lower() == name.strip().lower()]
    return str(Person(account.full_name, (named or account.addresses)[0]))
