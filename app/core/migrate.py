"""Bring the database to this version's schema."""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, exc, func, select

from app.core.errors import CannotStart
from app.core.revisions import current_revision, known_revisions, run_migrations
from app.core.runtime import Runtime
from app.core.storage.planning import refresh_statistics
from app.core.storage.session import lock_number

log = logging.getLogger(__name__)


def migrate(runtime: Runtime, target: str = "head") -> None:
    """All steps run in one transaction, so a failure or a crash leaves the old schema whole."""
    try:
        with runtime.database.engine.begin() as connection:
            if runtime.database.is_postgres:
                connection.execute(select(func.pg_advisory_xact_lock(lock_number("migrate"))))
            _upgrade(runtime, connection, target)
    except exc.DBAPIError as error:
        where = runtime.settings.engine_url.set(drivername=runtime.database.name)
        raise CannotStart(f"Cannot open the database at {where}: {error.orig}") from None


def _upgrade(runtime: Runtime, connection: Connection, target: str) -> None:
    revisions, current = known_revisions(), current_revision(connection)
    if current == revisions[-1]:
        return
    if current and current not in revisions:
        raise CannotStart(
            f"This database was written by a newer version of Orbit (schema {current}; this version knows up to "
            f"{revisions[-1]}). Upgrade Orbit to open it. Nothing was changed."
        )
    if not runtime.database.is_postgres:
        if current:
            _copy_aside(runtime.settings.sqlite_path, current)
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    run_migrations(connection, target)
    refresh_statistics(connection)


def _copy_aside(path: Path, revision: str) -> None:
    copy = path.with_name(f"{path.stem}-schema-{revision}.db")
    copy.touch(mode=0o600)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(copy)) as target:
        target.execute("PRAGMA fullfsync=ON")
        source.backup(target)
    log.info("Copied the database to %s before upgrading it.", copy)
