"""Searches the headers in Mail's index."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from mac_agent.areas._listing import names
from mac_agent.areas._search_terms import unaccented
from mac_agent.areas._stores import like
from mac_agent.areas.mail import emlx, mailboxes
from mac_agent.areas.mail.index import Index
from mac_agent.areas.mail.matching import sender_test
from mac_agent.areas.mail.model import Criteria, Found, Mailbox
from mac_protocol.errors import Unreadable


def _contains(column: str, name: str) -> str:
    """SQLite folds only ASCII, so only the other values take the slow way through Python."""
    return f"""CASE WHEN length({column}) = length(CAST({column} AS BLOB)) THEN {column} LIKE :{name}_like ESCAPE '\\'
               ELSE instr(unaccented({column}), :{name}) END"""


def _in_subject(name: str, term: str) -> str:
    test = _contains("s.subject", name)
    # One pass over all subjects is quickest for the longest word. The others see only the messages that are left.
    if name in ("term0", "subject"):
        clause = f"m.subject IN (SELECT ROWID FROM subjects s WHERE {test})"
    else:
        clause = f"(SELECT {test} FROM subjects s WHERE s.ROWID = m.subject)"
    if ":" not in term:
        return clause
    # "Re: " is stored apart from the rest of the subject.
    whole = "m.subject_prefix || (SELECT subject FROM subjects WHERE ROWID = m.subject)"
    return f"{clause} OR (m.subject_prefix != '' AND instr(unaccented({whole}), :{name}))"


def _in_mailboxes(boxes: Sequence[Mailbox]) -> str:
    """Gmail keeps every message in All Mail, and records the inbox and other labels in a table of their own."""
    numbers = ",".join(str(box.number) for box in boxes)
    return f"(m.mailbox IN ({numbers}) OR m.ROWID IN (SELECT message_id FROM labels WHERE mailbox_id IN ({numbers})))"


def _conditions(
    index: Index, criteria: Criteria, in_text: Mapping[str, Collection[int]]
) -> tuple[list[str], dict[str, object]]:
    available = index.of_account(criteria.account)
    chosen = mailboxes.chosen(available, criteria.mailbox)
    where = ["m.deleted = 0", "m.date_received BETWEEN :since AND :until", _in_mailboxes(chosen)]
    values: dict[str, object] = {
        "since": math.ceil(criteria.since.timestamp()) if criteria.since else -math.inf,
        "until": criteria.until.timestamp() if criteria.until else math.inf,
        "conversation": criteria.conversation,
    }
    if criteria.mailbox == "all":
        where.append(f"NOT {_in_mailboxes([box for box in available if box not in chosen])}")
    where += ["m.read = 0"] * criteria.unread_only
    where += ["m.conversation_id = :conversation"] * (criteria.conversation is not None)
    if criteria.sender:
        index.db.create_function("is_sender", 2, sender_test(criteria.sender))
        where.append(
            "m.sender IN (SELECT ROWID FROM addresses WHERE is_sender(ifnull(comment, ''), ifnull(address, '')))"
        )
    texts = {f"term{at}": term for at, term in enumerate(sorted(criteria.terms, key=len, reverse=True))}
    for name, term in texts.items():
        values[f"{name}_rows"] = json.dumps(list(in_text.get(term, ())))
        senders = f"SELECT ROWID FROM addresses WHERE {_contains('comment', name)} OR {_contains('address', name)}"
        in_prefix = f"m.subject_prefix LIKE :{name}_like ESCAPE '\\'"
        in_body = [f"m.ROWID IN (SELECT value FROM json_each(:{name}_rows))"] * bool(in_text.get(term))
        where.append(f"({' OR '.join([_in_subject(name, term), f'm.sender IN ({senders})', in_prefix, *in_body])})")
    if criteria.subject:
        texts["subject"] = criteria.subject
        where.append(f"({_in_subject('subject', criteria.subject)})")
    for name, text in texts.items():
        values |= {name: unaccented(text), f"{name}_like": like(unaccented(text))}
    return where, values


def matches(index: Index, criteria: Criteria, in_text: Mapping[str, Collection[int]]) -> list[tuple[int, int]]:
    """The row and mailbox of each match, newest first. Of the copies of a message, the one in an inbox stays."""
    index.db.create_function("unaccented", 1, lambda text: text and unaccented(text), deterministic=True)
    where, values = _conditions(index, criteria, in_text)
    inboxes = {number for number, box in index.mailboxes.items() if mailboxes.role_of(box) == "inbox"}
    rows = index.db.execute(
        f"""SELECT m.message_id, m.ROWID, m.mailbox FROM messages m WHERE {" AND ".join(where)}
            ORDER BY m.date_received DESC, m.ROWID DESC""",
        values,
    )
    kept: dict[object, tuple[int, int]] = {}
    for identity, number, mailbox in rows:
        key = identity or str(number)
        if key not in kept or mailbox in inboxes:
            kept[key] = (number, mailbox)
    return list(kept.values())


def gaps(index: Index, criteria: Criteria) -> list[str]:
    """Names the accounts in which the special mailbox that was asked for has no name that Orbit knows."""
    if criteria.mailbox not in mailboxes.SPECIAL:
        return []
    boxes = index.of_account(criteria.account)
    covered = {box.account.id for box in boxes if mailboxes.role_of(box) == criteria.mailbox}
    lacking = [box.account.name for box in boxes if box.account.id and box.account.id not in covered]
    note = f"No {criteria.mailbox} mailbox was recognised in {names(lacking)[0]}; see list_mailboxes."
    return [note] * bool(lacking)


def search(index: Index, criteria: Criteria, limit: int, in_text: Mapping[str, Collection[int]]) -> Found:
    found, mails = matches(index, criteria, in_text), []
    for mail, path in index.mails([number for number, _ in found[:limit]]):
        mail.text = index.summary(mail.id.number) or None
        if path and not mail.text:
            with suppress(Unreadable):  # Only the preview is lost, and read_mail says why.
                mail.text = emlx.read(path, emlx.PREVIEW_BYTES).text()
        mails.append(mail)
    total = len(found) - len(found[:limit]) + len(mails)
    return Found(mails, total, "index", bool(in_text), [*index.notes, *gaps(index, criteria)])
