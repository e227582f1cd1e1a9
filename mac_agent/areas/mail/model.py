"""What both ways of reading Mail, its index and its scripts, give back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from mac_protocol.content import line, owners_line
from mac_protocol.errors import Invalid, NotFound

_ID = re.compile(r"mail:(\d{1,18})-(\d{1,12})(?:@(inbox|sent|drafts|junk|trash|[^/\s]*/\S+))?")


class Person(NamedTuple):
    name: str
    address: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """From "Name <address>" as Mail writes it, which leaves a name's commas unquoted."""
        name, bracket, address = text.strip().rpartition("<")
        return cls(name.strip(' "'), address.rstrip(">").strip()) if bracket or "@" in address else cls(address, "")

    def __str__(self) -> str:
        return f"{self.name} <{self.address}>" if self.name and self.address else self.name or self.address

    @property
    def shown(self) -> str:
        # Each part is cut alone, so that a long name cannot push the address out of view.
        return line(str(Person(owners_line(self.name, 80), owners_line(self.address, 100))))


@dataclass(frozen=True)
class Account:
    id: str  # empty for the mailboxes "On My Mac"
    name: str
    addresses: Sequence[str] = ()
    full_name: str = ""
    enabled: bool = True


@dataclass(frozen=True)
class Mailbox:
    account: Account
    path: str
    number: int  # its row in the index, or its position among the account's mailboxes in a script
    unread: int = 0

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def label(self) -> str:
        return f"{self.account.name}/{self.path}"

    @property
    def place(self) -> str:
        return place_of(self.account.id, self.name)


def place_of(account_id: str, mailbox_name: str) -> str:
    return f"{quote(account_id, safe='')}/{quote(mailbox_name, safe='')}"


def script_place(place: str) -> dict[str, str]:
    account, slash, name = place.partition("/")
    return {"account": unquote(account), "name": unquote(name)} if slash else {"role": place}


@dataclass(frozen=True)
class MailId:
    """The time of arrival is part of it, because Mail numbers its messages anew when it rebuilds a mailbox."""

    number: int
    received: int
    place: str = ""  # where a script found it; empty for a row of the index

    @classmethod
    def of(cls, number: int, received: float, place: str = "") -> Self:
        """Raises for a time that is no date."""
        return cls(number, int(datetime.fromtimestamp(max(0, int(received)), UTC).timestamp()), place)

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (found := _ID.fullmatch(text.strip())):
            raise Invalid('A message id starts with "mail:". Pass it exactly as search_mail returned it.')
        return cls(int(found[1]), int(found[2]), found[3] or "")

    def __str__(self) -> str:
        return f"mail:{self.number}-{self.received}" + (f"@{self.place}" if self.place else "")


def gone() -> NotFound:
    return NotFound("This message was moved or deleted. Use search_mail again for its current id.")


@dataclass
class Mail:
    id: MailId
    subject: str
    sender: Person
    mailbox: str
    unread: bool | None = None  # None: Mail was too slow to be asked
    conversation: int | None = None
    message_id: str = ""
    places: Sequence[str] = ()  # where a script can look for it
    text: str | None = None  # None: not downloaded, or not read yet
    to: Sequence[Person] = ()
    cc: Sequence[Person] = ()
    reply_to: Sequence[Person] = ()
    attachments: Sequence[str] = ()


@dataclass(frozen=True)
class Sender:
    text: str
    addresses: frozenset[str] = frozenset()  # of the contacts with that name


@dataclass(frozen=True)
class Criteria:
    mailbox: str
    account: str | None = None
    since: datetime | None = None
    until: datetime | None = None  # inclusive
    terms: Sequence[str] = ()
    sender: Sender | None = None
    subject: str = ""
    unread_only: bool = False
    conversation: int | None = None


@dataclass
class Found:
    mails: list[Mail]
    total: int
    source: str  # "index" or "mail"
    text_searched: bool = False
    notes: list[str] = field(default_factory=list)  # what the search could not cover
    named_mailboxes: int = 0  # how many mailbox names those notes disclose
