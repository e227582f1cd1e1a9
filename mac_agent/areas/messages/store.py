"""chat.db: its conversations, and the clauses that every query of messages shares."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from mac_agent.areas import _stores as stores

EPOCH = datetime(2001, 1, 1, tzinfo=UTC)
_GROUP_STYLE = 43
_MAX_NANOSECONDS = 2**63 - 1
_REQUIRED = {
    "message": "guid text attributedBody handle_id date is_from_me is_read is_sent is_delivered error item_type "
    "associated_message_type associated_message_guid",
    "chat": "guid style chat_identifier service_name display_name",
    "handle": "id",
    "attachment": "transfer_name",
    "chat_message_join": "chat_id message_id",
    "chat_handle_join": "chat_id handle_id",
    "message_attachment_join": "message_id attachment_id",
}


def moment(date: int | None) -> datetime | None:
    """Messages counts nanoseconds."""
    return EPOCH + timedelta(microseconds=date // 1000) if date else None


def between(since: datetime | None, until: datetime | None) -> str:
    """A clause that includes both ends."""
    if not (since or until):
        return "1"
    microsecond = timedelta(microseconds=1)
    low = min(max((since - EPOCH) // microsecond * 1000, 0), _MAX_NANOSECONDS) if since else 0
    high = min(max((until - EPOCH) // microsecond * 1000 + 999, -1), _MAX_NANOSECONDS) if until else _MAX_NANOSECONDS
    return f"m.date BETWEEN {low} AND {high}"


@dataclass(frozen=True)
class Chat:
    id: int
    guid: str
    identifier: str
    service: str
    name: str
    group: bool
    handles: Sequence[str]


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._columns = stores.columns(db, "message")
        # Reactions, renamings and the like are rows of the same table.
        self.real = "m.item_type = 0 AND ifnull(m.associated_message_type, 0) < 2000"
        self.unread = f"m.is_read = 0 AND m.is_from_me = 0 AND {self.real}"

    def newer(self, column: str) -> str:
        """A column of `message` that came with macOS 13 or later."""
        return f"m.{column}" if column in self._columns else "NULL"

    @cached_property
    def chats(self) -> dict[int, Chat]:
        handles: defaultdict[int, dict[str, None]] = defaultdict(dict)
        members = """SELECT j.chat_id, h.id || '' FROM chat_handle_join j JOIN handle h ON h.ROWID = j.handle_id
                     WHERE h.id IS NOT NULL"""
        for chat, handle in self.db.execute(members):
            handles[chat][handle] = None
        rows = self.db.execute(
            """SELECT ROWID, guid, ifnull(chat_identifier, '') || '', ifnull(service_name, '') || '',
                      ifnull(display_name, '') || '', style = ? FROM chat""",
            [_GROUP_STYLE],
        )
        return {
            key: Chat(
                key, guid, identifier, service, name, bool(group), list(handles[key]) or [identifier] * (not group)
            )
            for key, guid, identifier, service, name, group in rows
        }

    def activity(self, chats: Sequence[Chat]) -> dict[int, tuple[datetime | None, int]]:
        """The time of each chat's last message and its number of unread ones, most recent first."""
        rows = self.db.execute(
            f"""SELECT j.chat_id, max(CASE WHEN typeof(m.date) IN ('integer', 'real') THEN m.date END) AS last,
                       sum(m.is_read = 0 AND m.is_from_me = 0)
                FROM chat_message_join j JOIN message m ON m.ROWID = j.message_id
                WHERE j.chat_id IN ({",".join(str(chat.id) for chat in chats)}) AND {self.real}
                GROUP BY j.chat_id ORDER BY last DESC"""
        )
        found = {chat: (moment(last), unread or 0) for chat, last, unread in rows}
        return found | {chat.id: (None, 0) for chat in chats if chat.id not in found}


@contextmanager
def opened(home: Path) -> Iterator[Store]:
    with stores.reading(home / "Library/Messages/chat.db", "The database of Messages", _REQUIRED) as db:
        yield Store(db)
