"""Makes an effect happen at most once: a call is written down before it acts, and its outcome afterwards."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path

from mac_protocol.errors import MacError, OutcomeUnknown
from mac_protocol.outcomes import Effect, Outcome, Proposal

_KEEP_CONTENT = timedelta(days=2)  # a card waits a day, and an approved call one more
_KEEP_IDS = timedelta(days=90)
# On macOS a plain fsync leaves the data in the disk's cache. Below EXTRA, a power cut can bring back SQLite's rollback
# file, which would undo the record that a call has started.
_PRAGMAS = "PRAGMA fullfsync = ON; PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON;"
_SCHEMA = """CREATE TABLE IF NOT EXISTS calls (
    id TEXT PRIMARY KEY, at REAL NOT NULL, started INTEGER NOT NULL, proposal TEXT, effect TEXT, outcome TEXT)"""


def unknown(cause: str) -> OutcomeUnknown:
    return OutcomeUnknown(f"{cause} The change may or may not have happened. Check before asking for it again.")


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.chmod(0o700)  # It may have been there already, open to others.
            with closing(sqlite3.connect(self._folder / "journal.db", timeout=30)) as database, database:
                database.executescript(f"{_PRAGMAS} {_SCHEMA}")
                yield database
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise MacError(
                f"The journal in ~/.orbit-mac cannot be used ({cause}), and no change runs without it."
            ) from error

    def propose(self, call_id: str, proposal: Proposal) -> None:
        with self._open() as database:
            database.execute(
                "INSERT OR IGNORE INTO calls (id, at, started, proposal) VALUES (?, ?, 0, ?)",
                (call_id, proposal.prepared_at.timestamp(), proposal.model_dump_json()),
            )

    def start(self, call_id: str, effect: Effect, now: datetime) -> bool:
        """Claim the one attempt that this call has."""
        with self._open() as database:
            claimed = database.execute(
                """INSERT INTO calls (id, at, started, effect) VALUES (?, ?, 1, ?) ON CONFLICT (id)
                DO UPDATE SET started = 1, at = excluded.at, effect = excluded.effect, proposal = NULL
                WHERE NOT started""",
                (call_id, now.timestamp(), effect.model_dump_json()),
            )
            return claimed.rowcount == 1

    def finish(self, call_id: str, outcome: Outcome) -> None:
        """Never fails, since the outcome is true either way. A call left as started is recalled as unknown."""
        with suppress(MacError), self._open() as database:
            database.execute(
                "UPDATE calls SET started = 1, proposal = NULL, outcome = ? WHERE id = ? AND outcome IS NULL",
                (outcome.model_dump_json(), call_id),
            )

    def recall(self, call_id: str) -> Proposal | Outcome | None:
        with self._open() as database:
            row = database.execute("SELECT started, proposal, effect, outcome FROM calls WHERE id = ?", (call_id,))
            started, proposal, effect, outcome = row.fetchone() or (0, None, None, None)
        if outcome:
            return Outcome.model_validate_json(outcome)
        if started:
            error = unknown("The Mac agent ended while this call was running.")
            return Outcome.of_error(error, Effect.model_validate_json(effect) if effect else None)
        return Proposal.model_validate_json(proposal) if proposal else None

    def erase_old(self, now: datetime) -> None:
        with suppress(MacError), self._open() as database:
            database.execute(
                "UPDATE calls SET proposal = NULL, effect = NULL, outcome = NULL WHERE at < ?",
                ((now - _KEEP_CONTENT).timestamp(),),
            )
            database.execute("DELETE FROM calls WHERE at < ?", ((now - _KEEP_IDS).timestamp(),))
