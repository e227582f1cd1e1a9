"""Reads the address book through CNContactStore. Other areas use it to put names to addresses and numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from mac_agent import skipped
from mac_agent.areas.contacts.contacts import Contact, Labelled, same_number
from mac_agent.checks import may_read
from mac_agent.context import Context
from mac_agent.macos.frameworks import error_text, load, permission_state, pool, prompt
from mac_agent.permissions import Permission, PermissionState
from mac_agent.prompts import ask_macos
from mac_protocol.errors import MacError, NotFound, Refused, Unreadable


def new_store() -> Any:
    return load("Contacts").CNContactStore.alloc().init()


def _probe(_: Context) -> PermissionState:
    kit = load("Contacts")
    status = kit.CNContactStore.authorizationStatusForEntityType_(kit.CNEntityTypeContacts)
    return permission_state(status)


def _request(_: Context) -> None:
    prompt(partial(new_store().requestAccessForEntityType_completionHandler_, load("Contacts").CNEntityTypeContacts))


CONTACTS = Permission("Contacts", "Contacts", _probe, _request)


def readable(context: Context, *, ask: bool = False) -> bool:
    """Whether the grants and macOS let this caller read contacts. Only with `ask` may that bring up the prompt."""
    if not may_read(context, "search_contacts"):
        return False
    if ask and _probe(context) is PermissionState.UNDETERMINED:
        ask_macos(CONTACTS, context)
    return _probe(context) in (PermissionState.GRANTED, PermissionState.LIMITED)


def why_unreadable(context: Context) -> MacError:
    if may_read(context, "search_contacts"):
        return CONTACTS.denied()
    return Refused("Looking up a name in Contacts takes the grant contacts=read. Use an address or number instead.")


def named(text: str) -> list[Contact]:
    """Those with a name or company in which each word of `text` starts a word."""
    return _matching(lambda kit: kit.CNContact.predicateForContactsMatchingName_(text))


def with_email(address: str) -> list[Contact]:
    return _matching(lambda kit: kit.CNContact.predicateForContactsMatchingEmailAddress_(address))


def with_phone(number: str) -> list[Contact]:
    """The framework's own match is only a best effort, so after a miss every card is compared."""
    found = _matching(
        lambda kit: kit.CNContact.predicateForContactsMatchingPhoneNumber_(
            kit.CNPhoneNumber.phoneNumberWithStringValue_(number)
        )
    )
    return found or [each for each in everyone() if any(same_number(number, phone.value) for phone in each.phones)]


def everyone() -> list[Contact]:
    with pool():
        accounts, error = new_store().containersMatchingPredicate_error_(None, None)
        if accounts is None:
            raise _unreadable(error)
        ids = [str(account.identifier()) for account in accounts]
    found: dict[str, Contact] = {}  # A person with cards in two accounts comes back from both, under one id.
    failures = []
    for account in ids:
        try:
            found |= {contact.id: contact for contact in _in_account(account)}
        except Unreadable as failure:
            failures.append(failure)
    if failures and len(failures) == len(ids):
        raise failures[0]
    skipped.at_least("accounts of Contacts", len(failures))
    return list(found.values())


def _in_account(account: str) -> list[Contact]:
    return _matching(lambda kit: kit.CNContact.predicateForContactsInContainerWithIdentifier_(account))


def by_id(contact_id: str) -> Contact:
    with pool():
        return read(find(new_store(), contact_id))


def owner() -> Contact | None:
    """The card marked as My Card."""
    with pool():
        raw, _ = new_store().unifiedMeContactWithKeysToFetch_error_(_keys(), None)
        return None if raw is None else read(raw)


def find(store: Any, contact_id: str) -> Any:
    raw, error = store.unifiedContactWithIdentifier_keysToFetch_error_(contact_id, _keys(), None)
    if raw is not None:
        return raw
    if error is None or error.code() == load("Contacts").CNErrorCodeRecordDoesNotExist:
        raise NotFound("There is no contact with this id. It may have been deleted: search again.")
    raise _unreadable(error)


def read(raw: Any) -> Contact:
    return Contact(
        id=str(raw.identifier()),
        first_name=str(raw.givenName()),
        middle_name=str(raw.middleName()),
        last_name=str(raw.familyName()),
        company=str(raw.organizationName()),
        emails=tuple(Labelled(_label(each), str(each.value())) for each in raw.emailAddresses()),
        phones=tuple(Labelled(_label(each), str(each.value().stringValue())) for each in raw.phoneNumbers()),
    )


def _keys() -> list[Any]:
    # Never the note: reading it takes an entitlement that Apple grants by application only.
    names = ("GivenName", "MiddleName", "FamilyName", "OrganizationName", "EmailAddresses", "PhoneNumbers")
    return [getattr(load("Contacts"), f"CNContact{name}Key") for name in names]


def _label(labelled: Any) -> str:
    """Standard labels are stored as _$!<Work>!$_. Unwrapped, they are English in every language."""
    label = str(labelled.label() or "")
    return label[4:-4].lower() if label.startswith("_$!<") else label


def _matching(predicate: Callable[[Any], Any]) -> list[Contact]:
    with pool():
        where = predicate(load("Contacts"))
        found, error = new_store().unifiedContactsMatchingPredicate_keysToFetch_error_(where, _keys(), None)
        if found is None:
            raise _unreadable(error)
        return skipped.each("contacts", found, read)


def _unreadable(error: Any) -> Unreadable:
    return Unreadable(f"The contacts could not be read: {error_text(error)}.")
