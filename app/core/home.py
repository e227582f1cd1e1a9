"""The home folder: keeping it private, and the lock that keeps a SQLite home to one server."""

import logging
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from app.core.errors import CannotStart, Unavailable
from app.core.settings import Settings

log = logging.getLogger(__name__)

# What Orbit writes in its home that holds data or keys. A closed folder closes all that is in it.
_PRIVATE = (
    "orbit.db*",
    "orbit-schema-*",
    "owner.key",
    "agent.key",
    "runner.key",
    "runner.toml",
    "runner",
    "blobs",
    "spool",
    "server.log",
    "orbit.log",
    "revocations.log",
)
_HARMLESS = ("server.url", "server.lock", ".DS_Store", "lost+found")
_OTHER_USERS = 0o077


@contextmanager
def hold_home(settings: Settings) -> Iterator[None]:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = None if settings.database_url else FileLock(settings.home / "server.lock", thread_local=False)
        if lock:
            lock.acquire(blocking=False)
            # SQLite would create it readable by all. Its -wal and -shm files take the mode of this one.
            if not settings.sqlite_path.exists():
                settings.sqlite_path.touch(mode=0o600)
        _make_private(settings.home)
    except Timeout:
        raise CannotStart(
            f"Another Orbit server is already using {settings.home}. Stop it first, or set ORBIT_HOME to another "
            "folder. Several servers can share a Postgres database, but not a SQLite one."
        ) from None
    except OSError as error:
        raise CannotStart(f"Cannot use {settings.home} as ORBIT_HOME: {error.strerror}.") from None
    try:
        yield
    finally:
        if lock:
            lock.release()


def remove_schema_copies(settings: Settings) -> None:
    """The copies that upgrades set aside have old schemas, so a purge cannot erase just one thing from them."""
    for copy in () if settings.database_url else settings.home.glob("orbit-schema-[0-9][0-9][0-9][0-9].db*"):
        try:
            copy.unlink(missing_ok=True)
        except OSError as error:
            raise Unavailable(f"Nothing was purged: {copy} cannot be removed ({error.strerror}).") from None


def exposed_in(home: Path) -> list[Path]:
    """Orbit's files and folders whose mode lets other users in."""
    return [path for path in _matching(home, _PRIVATE) if _mode(path) & _OTHER_USERS]


def _make_private(home: Path) -> None:
    for path in exposed_in(home):
        try:
            path.chmod(_mode(path) & ~_OTHER_USERS)
        except OSError as error:
            log.warning("Other users can read %s, and Orbit cannot change that: %s.", path, error.strerror)
    # A folder that holds other things too is the user's to share. A mounted volume may belong to someone else.
    if set(home.iterdir()) <= set(_matching(home, _PRIVATE + _HARMLESS)):
        with suppress(OSError):
            home.chmod(_mode(home) & ~_OTHER_USERS)


def _matching(home: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(path for pattern in patterns for path in home.glob(pattern))


def _mode(path: Path) -> int:
    try:
        return stat.S_IMODE(path.stat().st_mode)
    except FileNotFoundError:
        return 0  # SQLite removes its -wal file when the last connection closes.
