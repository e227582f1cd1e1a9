"""Opens an Apple app's own SQLite database for reading. A store that cannot be read raises; it never looks empty."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from mac_agent.permissions import FULL_DISK_ACCESS
from mac_protocol.errors import Unreadable

_BUSY_SECONDS = 5


def absent(what: str) -> Unreadable:
    # Without Full Disk Access, macOS may say that a protected file does not exist.
    return Unreadable(
        f"{what} was not found. Either the app has not been set up on this Mac, or Orbit lacks Full Disk Access, "
        f"which the owner grants in {FULL_DISK_ACCESS.place}."
    )


def columns(db: sqlite3.Connection, table: str) -> set[str]:
    return {name.lower() for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])}


@contextmanager
def reading(path: Path, what: str, required: Mapping[str, str]) -> Iterator[sqlite3.Connection]:
    """One snapshot of the store. `required` maps each table to the columns it must have, separated by spaces."""
    try:
        # Not by opening it: closing any descriptor of a file drops every lock that this process holds on it.
        path.stat()
    except PermissionError:
        raise FULL_DISK_ACCESS.denied() from None
    except OSError:
        raise absent(what) from None
    try:
        # `immutable` would skip the write-ahead log, which holds the newest rows.
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=_BUSY_SECONDS)) as db:
            db.text_factory = lambda raw: raw.decode(errors="replace")
            db.execute("BEGIN")
            for table, needed in required.items():
                if missing := sorted(set(needed.lower().split()) - columns(db, table)):
                    lacking = ", ".join(f"{table}.{name}" for name in missing)
                    raise Unreadable(f"{what} has a layout that Orbit does not know: it lacks {lacking}.")
            yield db
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", type(error).__name__)
        hint = f" Check {FULL_DISK_ACCESS.place}." if name in ("SQLITE_CANTOPEN", "SQLITE_AUTH") else ""
        raise Unreadable(f"{what} could not be read ({name}).{hint}") from error


def like(text: str) -> str:
    """A pattern for `LIKE ? ESCAPE '\\'` that finds `text` anywhere."""
    return "%" + text.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_") + "%"
