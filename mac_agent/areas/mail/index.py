"""Mail's own index and the files beside it."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from mac_agent import skipped
from mac_agent.areas import _stores as stores
from mac_agent.areas.mail import mailboxes
from mac_agent.areas.mail.model import Account, Mail, Mailbox, MailId, Person, gone
from mac_agent.permissions import FULL_DISK_ACCESS
from mac_protocol.errors import Unreadable

_WHAT = "Mail's index"
_REQUIRED = {
    "messages": "message_id sender subject subject_prefix mailbox date_received read deleted conversation_id",
    "mailboxes": "url unread_count",
    "subjects": "subject",
    "addresses": "address comment",
    "recipients": "message address type position",
    "labels": "message_id mailbox_id",
}
_ACCOUNTS = """
    SELECT own.ZIDENTIFIER, coalesce(nullif(own.ZACCOUNTDESCRIPTION, ''), parent.ZACCOUNTDESCRIPTION),
           coalesce(nullif(own.ZUSERNAME, ''), parent.ZUSERNAME)
    FROM ZACCOUNT own LEFT JOIN ZACCOUNT parent ON parent.Z_PK = own.ZPARENTACCOUNT"""


def _accounts(home: Path) -> dict[str, Account]:
    required = {"ZACCOUNT": "Z_PK ZIDENTIFIER ZACCOUNTDESCRIPTION ZUSERNAME ZPARENTACCOUNT"}
    with stores.reading(home / "Library/Accounts/Accounts4.sqlite", "The list of account names", required) as db:
        return {
            key: Account(key, name or user or key, [user] * bool(user)) for key, name, user in db.execute(_ACCOUNTS)
        }


class Index:
    def __init__(self, db: sqlite3.Connection, folder: Path, home: Path) -> None:
        self.db, self.folder = db, folder
        self.notes: list[str] = []
        try:
            known = _accounts(home)
        except Unreadable as error:
            known = {}
            self.notes.append(f"Accounts are shown by their ids. {error}")
        self.mailboxes: dict[int, Mailbox] = {}
        self._folders: dict[int, Path] = {}
        self._data: dict[int, list[Path]] = {}
        for number, url, unread in db.execute("SELECT ROWID, url, unread_count FROM mailboxes ORDER BY url"):
            if not isinstance(url, str) or "://" not in url:
                skipped.count("mailboxes")
                continue
            scheme, _, rest = url.partition("://")
            key, *parts = (unquote(part) for part in rest.rstrip("/").split("/"))
            account = mailboxes.LOCAL if scheme == "local" else known.get(key, Account(key, key))
            self.mailboxes[number] = Mailbox(account, "/".join(parts), number, unread or 0)
            self._folders[number] = folder.joinpath(key, *(f"{part.replace('/', ':')}.mbox" for part in parts))
        self.accounts = list({each.account.id: each.account for each in self.mailboxes.values()}.values())

    def of_account(self, name: str | None) -> list[Mailbox]:
        return mailboxes.of_account(list(self.mailboxes.values()), self.accounts, name)

    def _data_folders(self, mailbox: int) -> list[Path]:
        if mailbox not in self._data:
            top = self._folders.get(mailbox)
            # Data lies in the mailbox's folder, or in a folder there that is named by a UUID.
            inner = [each for each in top.glob("*/Data") if each.parent.suffix != ".mbox"] if top else []
            self._data[mailbox] = [*inner, *top.glob("Data")] if top else []
        return self._data[mailbox]

    def file(self, number: int, mailbox: int) -> Path | None:
        """None means that Mail has not downloaded the message."""
        shard = "/".join(reversed(str(number // 1000))) if number >= 1000 else ""
        for data in self._data_folders(mailbox):
            for suffix in ("emlx", "partial.emlx"):
                if os.path.exists(path := os.path.join(data, shard, "Messages", f"{number}.{suffix}")):
                    return Path(path)
        return None

    def downloaded(self, mailbox: int) -> set[int]:
        """The messages of a mailbox that have a file."""
        found = set()
        for data in self._data_folders(mailbox):
            for _, folders, files in os.walk(data):
                folders[:] = [name for name in folders if name != "Attachments"]
                stems = (name.partition(".")[0] for name in files if name.endswith(".emlx"))
                found |= {int(stem) for stem in stems if stem.isdecimal()}
        return found

    def mails(self, numbers: Sequence[int]) -> list[tuple[Mail, Path | None]]:
        """The headers of these rows, in their order, each with its file."""
        wanted, labels = [json.dumps(list(numbers))], defaultdict(list)
        labelled = "SELECT message_id, mailbox_id FROM labels WHERE message_id IN (SELECT value FROM json_each(?))"
        for number, mailbox in self.db.execute(labelled, wanted):
            labels[number].append(mailbox)
        rows = self.db.execute(
            """SELECT m.ROWID, m.date_received, coalesce(m.subject_prefix, '') || coalesce(s.subject, ''),
                      ifnull(a.comment, '') || '', ifnull(a.address, '') || '', m.mailbox, m.read, m.conversation_id
               FROM json_each(?) wanted CROSS JOIN messages m ON m.ROWID = wanted.value AND m.deleted = 0
               LEFT JOIN subjects s ON s.ROWID = m.subject LEFT JOIN addresses a ON a.ROWID = m.sender
               ORDER BY wanted.key""",
            wanted,
        )
        found = []
        for number, received, subject, name, address, home, read, conversation in rows:
            holders = [self.mailboxes[each] for each in (*labels[number], home) if each in self.mailboxes]
            holders.sort(key=lambda mailbox: mailboxes.role_of(mailbox) != "inbox")
            label, places = holders[0].label if holders else "", [holder.place for holder in holders]
            with skipped.if_bad("messages"):
                mail_id = MailId.of(number, received or 0)
                mail = Mail(mail_id, subject, Person(name, address), label, not read, conversation, places=places)
                found.append((mail, self.file(number, home)))
        return found

    def mail(self, mail_id: MailId) -> tuple[Mail, Path | None]:
        """One message with all that the index knows about it."""
        found = self.mails([mail_id.number])
        if not found or found[0][0].id != mail_id:
            raise gone()
        [(mail, path)] = found
        people = self.db.execute(
            """SELECT r.type, coalesce(a.comment, ''), a.address FROM recipients r
               JOIN addresses a ON a.ROWID = r.address WHERE r.message = ? ORDER BY r.position""",
            [mail_id.number],
        ).fetchall()
        mail.to, mail.cc = ([Person(*row[1:]) for row in people if row[0] == kind] for kind in (0, 1))
        header = "g.message_id_header FROM message_global_data g JOIN messages m ON g.ROWID = m.global_message_id"
        mail.message_id = "".join(self._optional(f"{header} WHERE m.ROWID = ?", mail_id.number)).strip("<>")
        mail.attachments = self._optional("name FROM attachments WHERE message = ?", mail_id.number)
        return mail, path

    def summary(self, number: int) -> str:
        joined = "s.summary FROM summaries s JOIN messages m ON s.ROWID = m.summary WHERE m.ROWID = ?"
        return "".join(self._optional(joined, number))

    def _optional(self, selection: str, number: int) -> list[str]:
        """Values from tables that some versions of Mail lack, and that the message's file has as well."""
        with suppress(sqlite3.OperationalError):
            return [value for (value,) in self.db.execute(f"SELECT {selection}", [number]) if value]
        return []


@contextmanager
def opened(home: Path) -> Iterator[Index]:
    try:
        versions = [each for each in (home / "Library/Mail").iterdir() if each.name[0] == "V"]
    except PermissionError:
        raise FULL_DISK_ACCESS.denied() from None
    except OSError:
        versions = []
    numbered = {int(each.name[1:]): each for each in versions if each.name[1:].isdecimal()}
    if not numbered:
        raise stores.absent(_WHAT)
    folder = numbered[max(numbered)]
    with stores.reading(folder / "MailData/Envelope Index", _WHAT, _REQUIRED) as db:
        yield Index(db, folder, home)
