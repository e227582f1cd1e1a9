"""Times search_mail and search_messages on synthetic stores: `python -m benchmarks.mac_stores`.

It times the whole tool, from opening the store to the finished text. Contacts and Spotlight, which need a Mac, are off.
"""

import argparse
import random
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from unittest.mock import patch
from zoneinfo import ZoneInfo

from mac_agent.areas.contacts import book
from mac_agent.areas.mail.spotlight import Spotlight
from mac_agent.catalog import catalog
from mac_agent.context import Context
from mac_agent.settings import Settings
from mac_protocol.results import Result

TARGET_MS = 200
SCHEMAS = Path(__file__).parent.parent / "tests/mac_agent/fakes"
NOW = datetime(2026, 10, 5, tzinfo=UTC)
SPAN_SECONDS = 700 * 86_400
APPLE_EPOCH = 978_307_200
EVERYTHING = {"mailbox": "all", "since": "2024-10-20"}
SEARCHES: list[tuple[str, str, Mapping[str, Any]]] = [
    ("search_mail", "inbox, last 30 days", {"query": "invoice"}),
    ("search_mail", "all, common word", EVERYTHING | {"query": "invoice"}),
    ("search_mail", "all, no match", EVERYTHING | {"query": "quokka"}),
    ("search_mail", "all, three words", EVERYTHING | {"query": "invoice meeting München"}),
    ("search_mail", "all, by sender", EVERYTHING | {"from": "Lisa Müller"}),
    ("search_mail", "all, no filter", EVERYTHING),
    ("search_messages", "common word", {"query": "meeting"}),
    ("search_messages", "no match", {"query": "quokka"}),
    ("search_messages", "no match, three words", {"query": "invoice meeting quokka"}),
    ("search_messages", "no match, not ASCII", {"query": "Zürich"}),
]


class Words:
    """Words of Zipf-distributed frequency. About a third of all texts get a character beyond ASCII."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        made = ["".join(self.random.choices("etaoinshrdlucmfwypgb", k=self.random.randint(2, 9))) for _ in range(8000)]
        vocabulary = [*made[:10], "invoice", "meeting", *made[10:]]
        self._pool = self.random.choices(vocabulary, [1 / rank for rank in range(1, len(vocabulary) + 1)], k=200_000)

    def text(self, count: int) -> str:
        extra = [self.random.choice(["München", "it’s", "café", "🎉"])] if self.random.random() < 1 / 3 else []
        return " ".join([*self.random.choices(self._pool, k=count), *extra]).capitalize()


def create(path: Path, schema: str) -> sqlite3.Connection:
    path.parent.mkdir(parents=True)
    db = sqlite3.connect(path)
    db.executescript((SCHEMAS / schema).read_text())
    return db


def build_mail(home: Path, count: int, words: Words) -> None:
    """Every subject is distinct, one sender writes ten mails, and half of the mail is in Gmail."""
    pick, senders = words.random, max(1, count // 10)
    with closing(create(home / "Library/Mail/V10/MailData/Envelope Index", "mail_index.sql")) as db, db:
        for path in ("A/INBOX", "A/Archive", "B/%5BGmail%5D/All%20Mail", "B/INBOX", "A/Trash"):
            db.execute("INSERT INTO mailboxes (url) VALUES (?)", [f"imap://{path}"])
        for number in range(senders):
            name = "Lisa Müller" if number % 100 == 0 else words.text(2).title()
            db.execute(
                "INSERT INTO addresses VALUES (NULL, ?, ?)", [f"person{number}@firm{number % 300}.example", name]
            )
        for number in range(1, count + 1):
            db.execute("INSERT INTO subjects VALUES (NULL, ?)", [words.text(pick.randint(3, 10))])
            db.execute("INSERT INTO summaries VALUES (NULL, ?)", [words.text(40)])
            received, mailbox = int(NOW.timestamp() - SPAN_SECONDS * (1 - number / count)), pick.choice([1, 2, 3, 3])
            db.execute(
                """INSERT INTO messages (message_id, sender, subject, summary, date_received, mailbox, conversation_id)
                   VALUES (?, ?, ?, ?, ?, ?, ?)""",
                [pick.getrandbits(62), pick.randint(1, senders), number, number, received, mailbox, number],
            )
        db.execute("INSERT INTO labels SELECT ROWID, 4 FROM messages WHERE mailbox = 3 AND ROWID % 2")


def archived(text: str) -> bytes:
    """As long around the text as a real blob without formatting."""
    raw = text.encode()
    length = bytes([len(raw)]) if len(raw) < 128 else b"\x81" + len(raw).to_bytes(2, "little")
    head = (
        b"\x04\x0bstreamtyped\x84\x84\x84\x12NSAttributedString\x00".ljust(60, b"\x84") + b"NSString\x01\x94\x84\x01+"
    )
    return head + length + raw + b"\x86\x84\x02iI\x84\x84\x0cNSDictionary\x00__kIMMessagePartAttributeName".ljust(105)


def build_messages(home: Path, count: int, words: Words) -> None:
    """Three quarters of the messages have their text only in the blob."""
    pick, chats = words.random, 300
    with closing(create(home / "Library/Messages/chat.db", "chat_db.sql")) as db, db:
        for number in range(1, chats + 1):
            handle = f"+1555{number:07}"
            db.execute("INSERT INTO handle (id) VALUES (?)", [handle])
            db.execute("INSERT INTO chat VALUES (NULL, ?, 45, ?, 'iMessage', '')", [f"iMessage;-;{handle}", handle])
            db.execute("INSERT INTO chat_handle_join VALUES (?, ?)", [number, number])
        for number in range(1, count + 1):
            text, chat = words.text(1 + int(pick.expovariate(1 / 9))), pick.randint(1, chats)
            date = int(NOW.timestamp() - APPLE_EPOCH - SPAN_SECONDS * (1 - number / count)) * 10**9
            db.execute(
                "INSERT INTO message (guid, text, attributedBody, handle_id, date) VALUES (?, ?, ?, ?, ?)",
                [f"{number:036}", None if number % 4 else text, archived(text), chat, date],
            )
            db.execute("INSERT INTO chat_message_join VALUES (?, ?)", [chat, number])


def measure(context: Context, name: str, given: Mapping[str, Any], repeats: int) -> tuple[float, float, int]:
    """The median milliseconds by the clock and of CPU time, and the number of messages returned."""
    tool, wall, cpu = catalog()[name], [], []
    for _ in range(repeats):
        started, used = time.perf_counter(), time.process_time()
        result = tool.function(context, tool.arguments.model_validate(given))
        wall.append(time.perf_counter() - started)
        cpu.append(time.process_time() - used)
    assert isinstance(result, Result)
    return statistics.median(wall) * 1000, statistics.median(cpu) * 1000, len(result.data["messages"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mails", type=int, default=50_000)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=7)
    options, words, slowest = parser.parse_args(), Words(), 0.0
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(book, "readable", return_value=False),
        patch.object(Spotlight, "in_text", return_value={}),
    ):
        build_mail(Path(folder), options.mails, words)
        build_messages(Path(folder), options.messages, words)
        zone = ZoneInfo("UTC")
        context = Context(Settings(Path(folder), fixed_zone=zone), NOW.astimezone(zone), lambda: NOW)
        print(f"{options.mails:,} mails, {options.messages:,} messages, SQLite {sqlite3.sqlite_version}")
        for name, label, given in SEARCHES:
            wall, cpu, returned = measure(context, name, given, options.repeats)
            slowest = max(slowest, wall)
            print(f"{name:16} {label:24} {wall:6.0f} ms {cpu:6.0f} ms CPU {returned:4} returned")
    print(f"Slowest: {slowest:.0f} ms; the target is {TARGET_MS} ms.")
    return int(slowest > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
