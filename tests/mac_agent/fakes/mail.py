"""Mail, as an app for scripts and, with `indexed`, as the same messages in a synthetic index and files."""

import plistlib
import zlib
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from pathlib import Path
from urllib.parse import quote

from mac_agent.areas.mail.model import Person
from tests.mac_agent.fakes.osascript import FakeOsascript
from tests.mac_agent.fakes.synthetic_store import SyntheticStore

ACCOUNTS = {"Work": "me@work.example", "Gmail": "me@gmail.example"}
ALL_MAIL = "Gmail/[Gmail]/All Mail"


def emlx(mime):
    return f"{len(mime):<10}\n".encode() + mime + plistlib.dumps({"flags": 0})


class FakeMail:
    def __init__(self, world, *, indexed):
        self.osascript, self.folder = FakeOsascript(world), world.home / "Library/Mail/V10"
        self.index = SyntheticStore(self.folder / "MailData/Envelope Index", "mail_index.sql") if indexed else None
        self.files, self._boxes, self._count = {}, {}, 0
        accounts = [
            {"id": f"ID-{name}", "name": name, "emailAddresses": [address], "fullName": "Max Own", "enabled": True}
            | {"mailboxes": []}
            for name, address in ACCOUNTS.items()
        ]
        self.osascript.app("Mail", {"accounts": accounts, "counter": 0}, behaviour=Path(__file__).with_suffix(".js"))
        if indexed:
            self._name_accounts(world.home)
        for path in ("INBOX", "Sent Messages", "Drafts", "Trash", "Junk"):
            self.mailbox(f"Work/{path}")
        for path in ("[Gmail]/All Mail", "INBOX", "[Gmail]/Sent Mail"):
            self.mailbox(f"Gmail/{path}")

    def _name_accounts(self, home):
        names = SyntheticStore(home / "Library/Accounts/Accounts4.sqlite", "mail_accounts.sql")
        for name, address in ACCOUNTS.items():
            parent = names.insert("ZACCOUNT", ZIDENTIFIER=name, ZACCOUNTDESCRIPTION=name, ZUSERNAME=address)
            names.insert("ZACCOUNT", ZIDENTIFIER=f"ID-{name}", ZPARENTACCOUNT=parent)
        names.db.close()

    def change(self, change):
        state = self.osascript.state("Mail")
        change(state)
        self.osascript.set_state("Mail", state)

    def _box(self, state, path):
        account, *above, name = path.split("/")
        boxes = next(each for each in state["accounts"] if each["name"] == account)["mailboxes"]
        if not any(box["path"] == path for box in boxes):
            boxes.append(
                {"path": path, "name": name, "messages": [], "container": {"name": above[0]} if above else None}
            )
        return next(box for box in boxes if box["path"] == path)

    def mailbox(self, path, **properties):
        self.change(lambda state: self._box(state, path).update(properties))
        if self.index and path not in self._boxes:
            self._boxes[path] = self.index.insert("mailboxes", url=f"imap://ID-{quote(path)}")
        return self._boxes.get(path)

    def trouble(self, kind):
        self.change(lambda state: state.update(trouble=kind))

    def switch_off(self, name):
        self.change(lambda state: next(a for a in state["accounts"] if a["name"] == name).update(enabled=False))

    def messages(self, path):
        return self._box(self.osascript.state("Mail"), path)["messages"]

    @property
    def outgoing(self):
        return self.osascript.state("Mail").get("outgoingMessages", [])

    def add(self, subject, sender="Lisa Mustermann <lisa@example.com>", body="Hello", mailbox="Work/INBOX", **given):
        """Each message is a minute newer than the last. A script knows it by another number than the index does."""
        self._count += 1
        message = {
            "subject": subject,
            "sender": sender,
            "content": body,
            "dateReceived": given.get("at", datetime(2026, 10, 4, tzinfo=UTC) + timedelta(minutes=self._count)),
            "messageId": given.get("message_id", f"m{self._count}@example.com"),
            "readStatus": not given.get("unread"),
            "replyTo": given.get("reply_to", ""),
            "toRecipients": [{"address": each} for each in given.get("to", ["me@work.example"])],
            "ccRecipients": [{"address": each} for each in given.get("cc", [])],
            "mailAttachments": [{"name": each} for each in given.get("attachments", [])],
        }
        places = list(dict.fromkeys([ALL_MAIL, mailbox])) if mailbox.startswith("Gmail/") else [mailbox]

        def put(state):
            for place in places:
                state["counter"] += 1
                self._box(state, place)["messages"].append(message | {"id": state["counter"] + 98_000})

        self.change(put)
        if self.index:
            self._add_row(message, places, given)

    def _add_row(self, message, places, given):
        insert, (name, address) = self.index.insert, Person.parse(message["sender"])
        prefix = "Re: " * message["subject"].startswith("Re: ")
        number = insert(
            "messages",
            ROWID=98_000 + self._count + 1,
            message_id=zlib.crc32(message["messageId"].encode()),
            global_message_id=insert("message_global_data", message_id_header=f"<{message['messageId']}>"),
            sender=insert("addresses", address=address, comment=name),
            subject_prefix=prefix or None,
            subject=insert("subjects", subject=message["subject"].removeprefix(prefix)),
            date_received=int(message["dateReceived"].timestamp()),
            mailbox=self.mailbox(places[0]),
            read=message["readStatus"],
            deleted=given.get("deleted", False),
            conversation_id=given.get("thread", 1000 + self._count),
        )
        for label in places[1:]:
            insert("labels", message_id=number, mailbox_id=self.mailbox(label))
        for kind, people in enumerate([message["toRecipients"], message["ccRecipients"]]):
            for at, person in enumerate(people):
                insert("recipients", message=number, address=insert("addresses", **person), type=kind, position=at)
        if given.get("downloaded", True):
            self._add_file(number, message, places[0])

    def _add_file(self, number, message, place):
        mime = EmailMessage()
        mime["Message-ID"] = f"<{message['messageId']}>"
        if message["replyTo"]:
            mime["Reply-To"] = message["replyTo"]
        mime.set_content(message["content"])
        for attachment in message["mailAttachments"]:
            mime.add_attachment(b"x", "application", "pdf", filename=attachment["name"])
        account, *parts = place.split("/")
        # Both layouts are found on Macs: with a folder named by a UUID, and without.
        data = "1B2C-3D4E/Data" if account == "Work" else "Data"
        path = self.folder.joinpath(f"ID-{account}", *(f"{part}.mbox" for part in parts), data, "8/9/Messages")
        path.mkdir(parents=True, exist_ok=True)
        self.files[message["subject"]] = path / f"{number}.emlx"
        self.files[message["subject"]].write_bytes(emlx(mime.as_bytes()))
