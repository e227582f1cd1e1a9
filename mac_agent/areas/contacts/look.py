"""Finds contacts by name, company, address or number."""

from pydantic import Field

from mac_agent.areas._inputs import Title
from mac_agent.areas._listing import counted
from mac_agent.areas._rows import listing
from mac_agent.areas.contacts import book
from mac_agent.areas.contacts.contacts import Contact, is_phone
from mac_agent.context import Context
from mac_agent.permissions import PermissionState
from mac_agent.tools import Arguments, tool
from mac_protocol.content import fold
from mac_protocol.plans import Risk
from mac_protocol.results import Result


class SearchContacts(Arguments):
    query: Title = Field(
        description="The start of a name or company, an email address, part of one with its @ (@example.com), "
        "a phone number in any format, or * for everyone."
    )
    limit: int = Field(10, ge=1, le=25)


def found_by(query: str) -> list[Contact]:
    """By name, with an exact one first."""
    if query == "*":
        found = book.everyone()
    elif "@" in query:
        part = query.casefold().removeprefix("mailto:")
        found = book.with_email(part) or [
            contact for contact in book.everyone() if any(_has_part(each.value, part) for each in contact.emails)
        ]
    else:
        found = (book.with_phone(query) if is_phone(query) else []) or book.named(query)
    return sorted(found, key=lambda contact: (fold(contact.name) != fold(query), fold(contact.name), contact.id))


def _has_part(address: str, part: str) -> bool:
    """What stands before the @ must be all of that side: lisa@example.com is not annalisa@example.com."""
    return part in address.casefold() if part.startswith("@") else address.casefold().startswith(part)


@tool("contacts", Risk.READ, needs=[book.CONTACTS])
def search_contacts(context: Context, arguments: SearchContacts) -> Result:
    """Finds contacts, each with up to 5 email addresses and 5 phone numbers. It also tells whose an address or number
    is. Never guess an address: if several contacts fit, ask which is meant."""
    found = found_by(arguments.query)
    limited = book.CONTACTS.probe(context) is PermissionState.LIMITED
    heading = f"{counted(len(found), 'contact')}." + (" Orbit may see only some of the contacts." if limited else "")
    rows = (contact.row() for contact in found[: arguments.limit])
    return listing("contacts", "contacts", heading, rows, len(found), limited_access=limited)
