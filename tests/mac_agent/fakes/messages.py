"""Messages: a synthetic chat.db, and the app that writes to it."""

import plistlib
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.mac_agent.fakes.osascript import FakeOsascript
from tests.mac_agent.fakes.synthetic_store import SyntheticStore

EPOCH = datetime(2001, 1, 1, tzinfo=UTC)


def archived(text):
    raw = text.encode()
    size, prefix = (1, b"") if len(raw) < 128 else (2, b"\x81") if len(raw) < 2**15 else (4, b"\x82")
    head = b"\x04\x0bstreamtyped\x81\xe8\x03\x84\x01@\x84\x84\x84\x12NSAttributedString\x00\x84\x84\x08NSString\x01\x94"
    return head + b"\x84\x01+" + prefix + len(raw).to_bytes(size, "little") + raw + b"\x86\x84\x02iINSDictionary\x00"


class FakeMessages(SyntheticStore):
    def __init__(self, world):
        super().__init__(world.home / "Library/Messages/chat.db", "chat_db.sql")
        self.osascript, self._count = FakeOsascript(world), 0

    def _handle(self, handle):
        self.db.execute("INSERT OR IGNORE INTO handle (id) VALUES (?)", [handle])
        return self.db.execute("SELECT ROWID FROM handle WHERE id = ?", [handle]).fetchone()[0]

    def chat(self, *handles, name="", service="iMessage"):
        group = len(handles) > 1
        identifier = f"chat{abs(hash((handles, name)))}" if group else handles[0]
        guid, style = f"{service};{'+' if group else '-'};{identifier}", 43 if group else 45
        key = self.insert(
            "chat", guid=guid, style=style, chat_identifier=identifier, service_name=service, display_name=name
        )
        for handle in handles:
            self.join(key, handle)
        return key

    def join(self, chat, handle):
        self.insert("chat_handle_join", chat_id=chat, handle_id=self._handle(handle))

    def add(self, chat, body, sender=None, at=None, **columns):
        """The guid of a message whose text is only in its blob. Each is a minute newer than the last."""
        self._count += 1
        at = at or datetime(2026, 10, 4, tzinfo=UTC) + timedelta(minutes=self._count)
        row = {"guid": f"G-{self._count}", "attributedBody": archived(body), "is_from_me": sender is None}
        row |= {"handle_id": sender and self._handle(sender), "date": (at - EPOCH) // timedelta(microseconds=1) * 1000}
        self.insert("chat_message_join", chat_id=chat, message_id=self.insert("message", **row | columns))
        return row["guid"]

    def unsend(self, guid):
        """As Undo Send leaves a row: an edit without text, and date_retracted still 0."""
        summary = plistlib.dumps({"rp": [0], "otr": {"0": {"lo": 0, "le": 4}}}, fmt=plistlib.FMT_BINARY)
        change = "text = NULL, attributedBody = NULL, date_edited = date + 1, message_summary_info = ?"
        self.db.execute(f"UPDATE message SET {change} WHERE guid = ?", [summary, guid])

    def start(self, lands_in, *, is_sent=1, error=0, signed_in=True, anyone=()):
        """Installs the app. A send is recorded in the chat `lands_in`, or with None nowhere."""
        records = [
            f"INSERT INTO message (text, is_from_me, is_sent, error, date) VALUES (:text, 1, {is_sent}, {error}, 1)",
            f"INSERT INTO chat_message_join VALUES ({lands_in}, last_insert_rowid())",
        ]
        state = {
            "chats": [{"id": guid} for (guid,) in self.db.execute("SELECT guid FROM chat")],
            "accounts": [{"serviceType": "SMS", "enabled": True}, {"serviceType": "iMessage", "enabled": signed_in}],
            "records": records if lands_in else [],
        }
        state |= {"anyone": list(anyone), "python": sys.executable, "store": str(self.path)}
        self.osascript.app("Messages", state, behaviour=Path(__file__).with_suffix(".js"))

    @property
    def sends(self):
        return [(event["direct"], event["parameters"]["to"]) for event in self.osascript.writes]
