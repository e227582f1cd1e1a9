"""Which accounts and mailboxes a name means."""

from collections.abc import Sequence

from mac_agent.areas._listing import names
from mac_agent.areas.mail.model import Account, Mailbox
from mac_protocol.content import fold, line
from mac_protocol.errors import Ambiguous, NotFound

LOCAL = Account("", "On My Mac")
SPECIAL = ("inbox", "sent", "drafts", "junk", "trash")
OUTSIDE_ALL = ("drafts", "junk", "trash", "outbox")
# Neither the index nor a script says what an account uses a mailbox for, so the servers' usual names stand in.
_NAMES = {
    "inbox": "Inbox|Posteingang|Eingang|Boîte de réception|Bandeja de entrada|Posta in arrivo|Postvak IN",
    "sent": "Sent|Sent Messages|Sent Mail|Sent Items|Gesendet|Gesendete Elemente|Gesendete Objekte|Messages envoyés|"
    "Éléments envoyés|Enviados|Elementos enviados|Posta inviata|Verzonden items",
    "drafts": "Drafts|Draft|Entwürfe|Brouillons|Borradores|Bozze|Concepten",
    "junk": "Junk|Spam|Junk Email|Junk E-mail|Junk-E-Mail|Bulk Mail|Spamverdacht|"
    "Courrier indésirable|Correo no deseado",
    "trash": "Trash|Bin|Deleted Messages|Deleted Items|Papierkorb|Gelöschte Elemente|Gelöschte Objekte|Corbeille|"
    "Éléments supprimés|Papelera|Elementos eliminados|Cestino|Prullenbak",
    "outbox": "Outbox|Postausgang|Boîte d'envoi|Bandeja de salida",
}
_ROLES = {fold(name): role for role, listed in _NAMES.items() for name in listed.split("|")}
_CONTAINERS = ("[gmail]", "[google mail]", "inbox")


def role_of(mailbox: Mailbox) -> str:
    """Its use, such as "sent", or "". What lies inside the trash is trash too."""
    parts = [fold(part) for part in mailbox.path.split("/")]
    if len(parts) > 1 and parts[0] in _CONTAINERS:
        del parts[0]
    role = _ROLES.get(parts[0], "")
    return role if len(parts) == 1 or role == "trash" else ""


def account_named(accounts: Sequence[Account], name: str) -> Account:
    wanted = fold(name)
    found = [each for each in accounts if wanted in map(fold, (each.name, each.id, *each.addresses))]
    if len(found) == 1:
        return found[0]
    listed, count = names(" ".join([each.name, *(f"({a})" for a in each.addresses[:1])]) for each in found or accounts)
    disclosed = {"names of accounts": count}
    if found:
        raise Ambiguous(f'Several accounts are called "{line(name)}". Give an address: {listed}.', disclosed=disclosed)
    raise NotFound(f'Mail has no account "{line(name)}". It has {listed}.', disclosed=disclosed)


def of_account(mailboxes: Sequence[Mailbox], accounts: Sequence[Account], name: str | None) -> list[Mailbox]:
    account = account_named(accounts, name) if name else None
    return [mailbox for mailbox in mailboxes if account in (None, mailbox.account)]


def chosen(mailboxes: Sequence[Mailbox], name: str) -> list[Mailbox]:
    wanted = fold(name)
    if wanted == "all":
        return [mailbox for mailbox in mailboxes if role_of(mailbox) not in OUTSIDE_ALL]
    if wanted in SPECIAL:
        found = [mailbox for mailbox in mailboxes if role_of(mailbox) == wanted]
    else:
        found = [each for each in mailboxes if wanted in (fold(each.name), fold(each.path), fold(each.label))]
    if not found:
        listed, count = names(mailbox.path for mailbox in mailboxes)
        raise NotFound(
            f'There is no mailbox "{line(name)}". There are {listed}.', disclosed={"names of mailboxes": count}
        )
    return found
