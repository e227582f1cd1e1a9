"""Reads messages, newest first."""

import json
import plistlib
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from xml.parsers.expat import ExpatError

from mac_agent import skipped
from mac_agent.areas._stores import like
from mac_agent.areas.messages import typedstream
from mac_agent.areas.messages.store import Store, moment

_REACTIONS = ("love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker")
_STRAIGHT_QUOTES = str.maketrans("‘’", "''")
_MARKER = f"instr(m.attributedBody, X'{typedstream.MARKER.hex()}')"
# LIKE and GLOB stop at a NUL byte, so the blob is read from behind the string's length, which may hold one.
_TEXT = f"""CASE WHEN m.text != '' THEN m.text ELSE CAST(substr(m.attributedBody, {_MARKER} +
    CASE substr(m.attributedBody, {_MARKER} + 3, 1) WHEN X'81' THEN 6 WHEN X'82' THEN 8 ELSE 4 END) AS TEXT) END"""
_BYTES = "CASE WHEN m.text != '' THEN CAST(m.text AS BLOB) ELSE m.attributedBody END"
_UNKNOWN_FORMAT = "m.attributedBody NOT BETWEEN X'040b' AND X'040c' AND ifnull(m.text, '') = ''"  # by its first bytes


@dataclass
class Message:
    id: int
    chat: int
    guid: str
    date: datetime | None
    sender: str | None  # None for the owner
    text: str | None  # None if it could not be decoded
    unread: bool
    sent: bool
    error: int
    edited: bool
    unsent: bool
    attachments: list[str] = field(default_factory=list)
    reactions: dict[str | None, str] = field(default_factory=dict)  # by sender


def _has_unsent_parts(summary: bytes | None) -> bool:
    """Undo Send is stored as an edit, and leaves date_retracted at 0. The parts that it took back are under "rp"."""
    try:
        return bool(summary and plistlib.loads(summary).get("rp"))
    except (ValueError, TypeError, AttributeError, ExpatError):
        return False


def messages(store: Store, where: str, values: Sequence[object] = ()) -> Iterator[Message]:
    """Those that belong to a chat. The join table can hold orphans, and a deleted message has no row in it."""
    rows = store.db.execute(
        f"""SELECT m.ROWID, j.chat_id, m.guid, m.date, m.is_from_me, h.id, m.text, m.attributedBody, m.is_read,
                   m.is_sent OR m.is_delivered, m.error, {store.newer("date_edited")}, {store.newer("date_retracted")},
                   CASE WHEN {store.newer("date_edited")} THEN {store.newer("message_summary_info")} END
            FROM message m JOIN chat_message_join j ON j.message_id = m.ROWID JOIN chat c ON c.ROWID = j.chat_id
            LEFT JOIN handle h ON h.ROWID = m.handle_id
            WHERE {where} AND {store.real} ORDER BY m.date DESC, m.ROWID DESC""",
        values,
    )
    last = None
    for key, chat, guid, date, mine, handle, text, blob, read, sent, error, edited, retracted, summary in rows:
        if key != last:  # A message can be joined to both the SMS and the iMessage chat of a person.
            message = None
            with skipped.if_bad("messages"):
                text = text.decode() if isinstance(text, bytes) else text or (typedstream.text_of(blob) if blob else "")
                unsent = bool(retracted or (not text and _has_unsent_parts(summary)))
                sender, flags = None if mine else handle or "", (not (mine or read), bool(sent), error or 0)
                text = "" if unsent else text
                message = Message(
                    key, chat, guid, moment(date), sender, text, *flags, bool(edited) and not unsent, unsent
                )
            if message:
                yield message
        last = key


def comparable(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().translate(_STRAIGHT_QUOTES)


def _spellings(char: str) -> str:
    others = {"'": "‘’", "σ": "ς", "ς": "σ"}.get(char, "")
    return "".join(each for each in {char, char.upper(), *others} if len(each) == 1)


def _has(term: str) -> tuple[str, list[object]]:
    if term.isascii():
        return f"{_TEXT} LIKE ? ESCAPE '\\'", [like(term).replace("'", "_")]
    # LIKE ignores case only in ASCII. The last letter is found by its bytes: that is quick, and at the end of a text
    # SQLite would read it together with the blob's next byte.
    last = max(at for at, char in enumerate(term) if not char.isascii())
    pattern = "".join("?" if at == last or char in "]^-" else f"[{_spellings(char)}]" for at, char in enumerate(term))
    spellings = [each.encode(errors="replace") for each in _spellings(term[last])]
    any_spelling = " OR ".join([f"instr({_BYTES}, ?)"] * len(spellings))
    return f"({any_spelling}) AND {_TEXT} GLOB ?", [*spellings, f"*{pattern}*"]


def containing(terms: Sequence[str]) -> tuple[str, list[object]]:
    """A clause that lets through each message with these terms, each in an unknown format, and a few others."""
    clauses, values = zip(*(_has(comparable(term)) for term in terms), strict=True)
    return f"(({' AND '.join(clauses)}) OR ({_UNKNOWN_FORMAT}))", [value for each in values for value in each]


def add_attachments(store: Store, found: Sequence[Message]) -> None:
    by_id = {message.id: message for message in found}
    rows = store.db.execute(
        """SELECT j.message_id, CAST(a.transfer_name AS TEXT) FROM message_attachment_join j
           JOIN attachment a ON a.ROWID = j.attachment_id WHERE j.message_id IN (SELECT value FROM json_each(?))""",
        [json.dumps(list(by_id))],
    )
    for key, name in rows:
        by_id[key].attachments.append(name or "unnamed")


def add_reactions(store: Store, chat: int, found: Sequence[Message]) -> None:
    """Each person has one reaction to a message: a later one replaces or removes it."""
    by_guid, kind = {message.guid: message for message in found}, "m.associated_message_type"
    rows = store.db.execute(
        f"""SELECT m.associated_message_guid, {kind}, {store.newer("associated_message_emoji")},
                   CASE WHEN m.is_from_me THEN NULL ELSE ifnull(h.id, '') END
            FROM chat_message_join j JOIN message m ON m.ROWID = j.message_id
            LEFT JOIN handle h ON h.ROWID = m.handle_id
            WHERE j.chat_id = ? AND {kind} >= 2000 AND {kind} % 1000 < {len(_REACTIONS)} ORDER BY m.date, m.ROWID""",
        [chat],
    )
    for about, number, emoji, sender in rows:
        # The guid follows "p:0/" or "bp:".
        if message := by_guid.get((about or "").rpartition("/")[2].removeprefix("bp:")):
            if number < 3000:
                message.reactions[sender] = emoji or _REACTIONS[number % 1000]
            else:
                message.reactions.pop(sender, None)
