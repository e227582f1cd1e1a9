"""Creates, extends, renames and deletes contacts. No change goes to a card that a name fits only among others."""

from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from mac_agent.areas._inputs import Email, Id, Text
from mac_agent.areas._listing import counted
from mac_agent.areas._rows import single
from mac_agent.areas.contacts import book, writing
from mac_agent.areas.contacts.contacts import Contact, Labelled, is_phone, same_number
from mac_agent.areas.contacts.look import found_by
from mac_agent.context import Context
from mac_agent.tools import Arguments, tool
from mac_protocol.content import fold, line, owners_line, wrap
from mac_protocol.errors import Ambiguous, Invalid, NotFound
from mac_protocol.plans import Card, CardField, Plan, Risk
from mac_protocol.results import Result

MAX_CANDIDATES = 25
_NAME_PARTS = {"first_name": "First name", "middle_name": "Middle name", "last_name": "Last name", "company": "Company"}


def _number(text: str) -> str:
    if not is_phone(text):
        raise ValueError("must be one phone number, such as +1 555 0100")
    return text


class Reachable(Arguments):
    phone: Annotated[Text, AfterValidator(_number)] | None = None
    phone_label: Text = Field("mobile", description="mobile, home, work, main, other, or words of your own.")
    email: Email | None = None
    email_label: Text = Field("other", description="home, work, other, or words of your own.")

    def added_to(self, contact: Contact) -> Contact:
        emails = (Labelled(self.email_label, self.email),) if self.email else ()
        phones = (Labelled(self.phone_label, self.phone),) if self.phone else ()
        return replace(contact, emails=contact.emails + emails, phones=contact.phones + phones)

    def fields(self) -> list[CardField]:
        return [
            CardField(f"Phone ({owners_line(self.phone_label, 40)})", self.phone, "phone"),
            CardField(f"Email ({owners_line(self.email_label, 40)})", self.email, "email"),
        ]


class Named(Arguments):
    first_name: Text | None = None
    middle_name: Text | None = None
    last_name: Text | None = None
    company: Text | None = None

    def applied_to(self, contact: Contact) -> Contact:
        named = replace(contact, **self.model_dump(include=set(_NAME_PARTS), exclude_none=True))
        if not fold(named.name):
            raise Invalid("A contact needs a first_name, last_name or company.")
        return named


class OneContact(Arguments):
    id: Id | None = Field(None, description="The contact's id, as search_contacts gave it.")
    name: Text | None = Field(None, description="Instead of id: its present name, which must fit only one contact.")


class CreateContact(Reachable, Named):
    pass


class AddToContact(Reachable, OneContact):
    pass


class RenameContact(Named, OneContact):
    pass


def _choose(arguments: OneContact) -> Contact:
    if bool(arguments.id) == bool(arguments.name):
        raise Invalid("Give either id or name.")
    found = [book.by_id(arguments.id)] if arguments.id else found_by(arguments.name or "")
    if not found:
        raise NotFound(f'No contact fits "{line(arguments.name)}".')
    if len(found) > 1:
        rows = [f"- {contact.row().text}" for contact in found[:MAX_CANDIDATES]]
        raise Ambiguous(
            f"{len(found)} contacts fit. Pass the id of the one that is meant.\n" + wrap("contacts", "\n".join(rows)),
            disclosed={"contacts": len(rows)},
        )
    return found[0]


def _facts(contact: Contact) -> list[CardField]:
    item = contact.row().item
    known = {"Contact": item.title, "Company": item.subtitle, **item.details}
    return [CardField(label, value) for label, value in known.items() if value]


def _change(old: Contact, new: Contact, heading: str, card: Card) -> Plan:
    return Plan(
        lambda: single("contacts", "contacts", heading, writing.save(old, new).row()),
        replace(card, fields=[*_facts(old), *card.fields]),
        [old.target],
        pinned={"id": old.id, "name": None},
    )


@tool("contacts", Risk.WRITE, needs=[book.CONTACTS])
def create_contact(context: Context, arguments: CreateContact) -> Plan:
    """Creates a new card. For someone who has one already, use add_to_contact."""
    new = arguments.added_to(arguments.applied_to(Contact()))
    namesakes = [contact.id for contact in book.named(new.name) if fold(contact.name) == fold(new.name)]
    warning = f"This name is already on {counted(len(namesakes), 'card')}." if namesakes else ""

    def perform() -> Result:
        stored = writing.save(Contact(), new)
        advice = f" {warning} From now on it is ambiguous, so use the id." if namesakes else ""
        result = single("contacts", "contacts", f"Created the contact.{advice}", stored.row())
        return replace(result, data={**result.data, "namesakes": namesakes}, targets=[stored.target])

    names = [CardField(label, getattr(arguments, part), part) for part, label in _NAME_PARTS.items()]
    return Plan(perform, Card("Create contact", [*names, *arguments.fields()], note=warning, verb="Create"))


@tool("contacts", Risk.WRITE, needs=[book.CONTACTS])
def add_to_contact(context: Context, arguments: AddToContact) -> Plan:
    """Adds a phone number or an email address to a card, and keeps everything that is on it."""
    if not (arguments.phone or arguments.email):
        raise Invalid("Give a phone or an email to add.")
    old = _choose(arguments)
    if arguments.phone and any(same_number(arguments.phone, phone.value) for phone in old.phones):
        raise Invalid("That phone number is already on the card.")
    if arguments.email and any(arguments.email.casefold() == email.value.casefold() for email in old.emails):
        raise Invalid("That email address is already on the card.")
    fields = [replace(field, label=f"Add {field.label.lower()}") for field in arguments.fields() if field.value]
    return _change(old, arguments.added_to(old), "Added it to the contact.", Card("Add to contact", fields, verb="Add"))


@tool("contacts", Risk.WRITE, needs=[book.CONTACTS])
def rename_contact(context: Context, arguments: RenameContact) -> Plan:
    """Corrects the name or company on a card, and keeps the rest. A part that is not given stays; an empty one is
    removed."""
    old = _choose(arguments)
    new = arguments.applied_to(old)
    if new == old:
        raise Invalid("That would change nothing. Give a new first_name, middle_name, last_name or company.")
    fields = [
        CardField(f"New {label.lower()}", value, part) if value else CardField(label, "(removed)")
        for part, label in _NAME_PARTS.items()
        if (value := getattr(new, part)) != getattr(old, part)
    ]
    return _change(old, new, "Renamed the contact.", Card("Rename contact", fields, verb="Rename"))


@tool("contacts", Risk.DESTRUCTIVE, needs=[book.CONTACTS])
def delete_contact(context: Context, arguments: OneContact) -> Plan:
    """Deletes a card with everything on it. To correct one, use rename_contact or add_to_contact."""
    contact = _choose(arguments)

    def perform() -> Result:
        writing.remove(contact)
        return Result("Deleted the contact.", {"id": contact.id})

    card = Card("Delete contact", _facts(contact), verb="Delete")
    return Plan(perform, card, [contact.target], pinned={"id": contact.id, "name": None})
