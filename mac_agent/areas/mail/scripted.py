"""Reads by asking Mail itself, which needs no Full Disk Access."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from mac_agent import skipped
from mac_agent.areas._listing import names
from mac_agent.areas.mail import mailboxes
from mac_agent.areas.mail.matching import has_terms, sender_test
from mac_agent.areas.mail.model import (
    Account,
    Criteria,
    Found,
    Mail,
    Mailbox,
    MailId,
    Person,
    gone,
    place_of,
    script_place,
)
from mac_agent.context import Context
from mac_agent.macos.automation import automation
from mac_agent.macos.scripts import Script
from mac_protocol.content import line
from mac_protocol.errors import TimedOut, Unreadable

MAIL = automation("Mail", "com.apple.mail")
READ = Script(Path(__file__).with_name("read.js"), MAIL)
CHANGE = Script(Path(__file__).with_name("change.js"), MAIL)
NEW_MAILBOX_SECONDS = 35
PREVIEW_SECONDS = 45
SECONDS = 60


def accounts(*, with_mailboxes: bool = False) -> tuple[list[Account], list[Mailbox]]:
    answer = READ.run({"action": "accounts", "withMailboxes": with_mailboxes}, timeout=SECONDS)
    owners = [
        (Account(row["id"], row["name"], row["addresses"], row["fullName"], row["enabled"]), row["mailboxes"])
        for row in skipped.present("accounts", answer["accounts"])
    ]
    if answer["accounts"] and not owners:
        raise Unreadable("Mail could not give any of its accounts.")
    owners += [(mailboxes.LOCAL, answer["local"])] * bool(answer["local"])
    boxes = [
        Mailbox(owner, row["path"], at, row["unread"] or 0)
        for owner, rows in owners
        for at, row in enumerate(rows)
        if row
    ]
    skipped.at_least("mailboxes", sum(rows.count(None) for _, rows in owners))
    return [owner for owner, _ in owners], boxes


def _ask(mails: Sequence[Mail], detail: str, timeout: float = SECONDS) -> list[Any]:
    wanted = [
        {
            "places": [script_place(place) for place in mail.places],
            "number": mail.id.number,
            "received": mail.id.received,
            "messageId": mail.message_id,
            "subject": None if mail.id.place else mail.subject,
        }
        for mail in mails
    ]
    return list(READ.run({"action": "messages", "wanted": wanted, "detail": detail}, timeout=timeout))


def addresses(mails: Sequence[Mail]) -> list[dict[str, Any]]:
    """Where change.js finds each of these messages."""
    found = _ask(mails, "address")
    if None in found:
        raise gone()
    return found


def completed(mail: Mail) -> Mail:
    """The message with its text, people and attachments."""
    [row] = _ask([mail], "whole")
    if row is None:
        raise gone()
    mail.subject, mail.sender, mail.text = row["subject"], Person.parse(row["sender"]), row["text"]
    mail.to, mail.cc = ([Person(*each) for each in row[kind]] for kind in ("to", "cc"))
    mail.reply_to = [Person.parse(row["replyTo"])] if row["replyTo"] else []
    mail.mailbox, mail.unread = mail.mailbox or row["mailbox"] or "", row["unread"]
    mail.message_id, mail.attachments = row["messageId"] or "", row["attachments"] or mail.attachments
    return mail


def _headers(criteria: Criteria, places: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    question = {
        "action": "search",
        "places": places,
        "since": criteria.since.timestamp() if criteria.since else 0,
        "until": criteria.until.timestamp() if criteria.until else 2**32,
        "unread": criteria.unread_only,
        "subject": criteria.subject,
        "seconds": NEW_MAILBOX_SECONDS,
    }
    answers = list(READ.run(question, timeout=SECONDS))
    for answer in answers:
        if "rows" in answer:
            answer["rows"] = skipped.each("messages", answer["rows"], _dated)
    return answers


def _dated(row: Sequence[Any]) -> list[Any]:
    return [row[0], MailId.of(row[0], row[1]).received, *row[2:]]


def _mail(row: Sequence[Any], place: str, label: str) -> Mail:
    return Mail(MailId(row[0], row[1], place), row[2], Person.parse(row[3]), label, places=[place])


def _in_special(criteria: Criteria) -> Iterator[Mail]:
    """Mail's own combined inbox, sent mail and so on, which it knows whatever their names."""
    only = mailboxes.account_named(accounts()[0], criteria.account) if criteria.account else None
    if only and not only.enabled:
        raise Unreadable(f'The account "{line(only.name)}" is switched off in Mail, so Mail cannot search it.')
    for row in _headers(criteria, [{"role": criteria.mailbox}])[0]["rows"]:
        account, name = row[4:]
        if only and not account:
            raise Unreadable("Mail could not say which account a message belongs to. Search without account.")
        if not only or only.id == account:
            yield _mail(
                row, place_of(account, name) if account and name else criteria.mailbox, name or criteria.mailbox
            )


def _in_named(criteria: Criteria, found: Found) -> Iterator[Mail]:
    known, boxes = accounts(with_mailboxes=True)
    chosen = mailboxes.chosen(mailboxes.of_account(boxes, known, criteria.account), criteria.mailbox)
    chosen.sort(key=lambda box: mailboxes.role_of(box) != "inbox")
    answers = _headers(criteria, [{"account": box.account.id, "index": box.number, "name": box.name} for box in chosen])
    failed, late = [], []
    for box, answer in zip(chosen, answers, strict=True):
        yield from (_mail(row, box.place, box.label) for row in answer.get("rows", ()))
        failed += [f"{box.label} (error {answer['error']})"] if "error" in answer else []
        late += [box.label] * ("skipped" in answer)
    off = [each.name for each in known if not each.enabled and not criteria.account]
    reasons = {"Mail could not search": failed, "Mail was too slow to search": late, "Switched off in Mail:": off}
    found.notes += [f"{reason} {names(labels)[0]}." for reason, labels in reasons.items() if labels]
    found.named_mailboxes = names(failed)[1] + names(late)[1]
    if len(failed) + len(late) == len(chosen):
        raise Unreadable(
            " ".join(found.notes) or "Mail offers no mailbox to search.",
            disclosed={"names of mailboxes": found.named_mailboxes},
        )


def _add_previews(found: Found) -> None:
    try:
        rows = _ask(found.mails, "preview", timeout=25)
    except (TimedOut, Unreadable) as error:
        found.notes.append(f"Previews and read status are missing. {error}")
        return
    for mail, row in zip(found.mails, rows, strict=True):
        if row:
            mail.unread, mail.text = row["unread"], row["text"]


def search(context: Context, criteria: Criteria, limit: int) -> Found:
    started, found = context.clock(), Found([], 0, "mail")
    is_sender = sender_test(criteria.sender) if criteria.sender else lambda *_: True
    first_place: dict[tuple[str, Person, int], str] = {}
    for mail in _in_special(criteria) if criteria.mailbox in mailboxes.SPECIAL else _in_named(criteria, found):
        # The same headers in another mailbox are a copy, as in Gmail's All Mail. Inboxes come first, so theirs stays.
        is_copy = first_place.setdefault((mail.subject, mail.sender, mail.id.received), mail.id.place) != mail.id.place
        if not is_copy and is_sender(*mail.sender) and has_terms(criteria.terms, mail.subject, mail.sender):
            found.mails.append(mail)
    found.total = len(found.mails)
    found.mails = sorted(found.mails, key=lambda mail: mail.id.received, reverse=True)[:limit]
    if found.mails and (context.clock() - started).total_seconds() >= PREVIEW_SECONDS:
        found.notes.append("Mail was slow, so previews and read status were left out.")
    elif found.mails:
        _add_previews(found)
    return found
