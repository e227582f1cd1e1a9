"""Saves and deletes contacts. A save that reports success may have written nothing, so each is read back."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from mac_agent.areas.contacts import book
from mac_agent.areas.contacts.contacts import Contact, Labelled
from mac_agent.macos.frameworks import error_text, load, pool
from mac_protocol.errors import MacError, NotFound, OutcomeUnknown, Unreadable

UNWRITABLE_CARD = 134092
_STANDARD_LABELS = {
    "home": "CNLabelHome",
    "work": "CNLabelWork",
    "other": "CNLabelOther",
    "mobile": "CNLabelPhoneNumberMobile",
    "main": "CNLabelPhoneNumberMain",
}


def save(old: Contact, new: Contact) -> Contact:
    """Turns `old` into `new`, which has its addresses and numbers plus any new ones. Without an id it is a new card."""
    with pool():
        kit, store = load("Contacts"), book.new_store()
        raw = book.find(store, old.id).mutableCopy() if old.id else kit.CNMutableContact.alloc().init()
        _apply(raw, old, new)
        request = kit.CNSaveRequest.alloc().init()
        if old.id:
            request.updateContact_(raw)
        else:
            request.addContact_toContainerWithIdentifier_(raw, None)
        done, error = store.executeSaveRequest_error_(request, None)
        stored = _read_back(old.id or str(raw.identifier()))
        if stored and _holds(stored, new):
            return stored
        if stored == (old if old.id else None):
            raise _refusal(error) if not done else MacError("Contacts reported success, but stored nothing.")
        raise OutcomeUnknown("Contacts stored only part of the change. Look at the card before changing it again.")


def remove(contact: Contact) -> None:
    with pool():
        store, request = book.new_store(), load("Contacts").CNSaveRequest.alloc().init()
        request.deleteContact_(book.find(store, contact.id).mutableCopy())
        done, error = store.executeSaveRequest_error_(request, None)
        if _read_back(contact.id):
            raise _refusal(error) if not done else MacError("Contacts reported success, but the card is still there.")


def _apply(raw: Any, old: Contact, new: Contact) -> None:
    kit = load("Contacts")
    for name, setter in (
        ("first_name", raw.setGivenName_),
        ("middle_name", raw.setMiddleName_),
        ("last_name", raw.setFamilyName_),
        ("company", raw.setOrganizationName_),
    ):
        if getattr(new, name) != getattr(old, name):
            setter(getattr(new, name))
    if not old.id and new.name == new.company:
        raw.setContactType_(kit.CNContactTypeOrganization)
    if added := new.emails[len(old.emails) :]:
        raw.setEmailAddresses_([*raw.emailAddresses(), *(_labelled(each, each.value) for each in added)])
    if added := new.phones[len(old.phones) :]:
        numbers = (_labelled(each, kit.CNPhoneNumber.phoneNumberWithStringValue_(each.value)) for each in added)
        raw.setPhoneNumbers_([*raw.phoneNumbers(), *numbers])


def _labelled(entry: Labelled, value: Any) -> Any:
    kit, standard = load("Contacts"), _STANDARD_LABELS.get(entry.label.lower())
    return kit.CNLabeledValue.labeledValueWithLabel_value_(getattr(kit, standard) if standard else entry.label, value)


def _read_back(contact_id: str) -> Contact | None:
    try:
        with suppress(NotFound):
            return book.by_id(contact_id)
    except Unreadable as error:
        raise OutcomeUnknown(f"The change could not be checked, so do not repeat it. {error}") from error
    return None


def _holds(stored: Contact, wanted: Contact) -> bool:
    """Contacts may reformat and reorder values, and link a new card to a namesake's, so those are only counted."""
    names_fit = replace(stored, id="", emails=(), phones=()) == replace(wanted, id="", emails=(), phones=())
    enough = len(stored.emails) >= len(wanted.emails) and len(stored.phones) >= len(wanted.phones)
    return enough and (names_fit or not wanted.id)


def _refusal(error: Any) -> MacError:
    if error is not None and error.code() == UNWRITABLE_CARD:
        return MacError(
            f"macOS refuses every change to this card from outside the Contacts app (error {UNWRITABLE_CARD}). "
            "The card is unchanged and trying again will not help; the owner can edit it in Contacts."
        )
    return MacError(f"Contacts refused the change, and nothing was changed: {error_text(error)}.")
