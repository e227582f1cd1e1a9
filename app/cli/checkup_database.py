"""Looking at the database for `orbit doctor`, without creating, migrating or locking it."""

from sqlalchemy import Connection, NullPool, create_engine, exc, text

from app.core.errors import CannotStart
from app.core.revisions import current_revision, known_revisions
from app.core.settings import Settings


def describe_database(settings: Settings) -> str:
    """Raises `CannotStart` with what is wrong."""
    is_postgres = bool(settings.database_url)
    where = settings.engine_url.set(drivername="postgresql") if is_postgres else settings.sqlite_path
    if not is_postgres and not settings.sqlite_path.exists():
        return f"SQLite, to be created at {where}"
    options = {"connect_timeout": 5} if is_postgres else {}
    try:
        with create_engine(settings.engine_url, poolclass=NullPool, connect_args=options).connect() as connection:
            state = _postgres_state(connection) if is_postgres else _sqlite_state(connection)
            revision = current_revision(connection)
    except exc.DBAPIError as error:
        raise CannotStart(f"Cannot read {where}: {error.orig}") from None
    known = known_revisions()
    if revision and revision not in known:
        raise CannotStart(f"{where} was written by a newer version of Orbit. Upgrade Orbit to open it.")
    return f"{where}, {state}" + ("" if revision == known[-1] else ", to be migrated at the next start")


def _sqlite_state(connection: Connection) -> str:
    if (finding := connection.scalar(text("PRAGMA quick_check(1)"))) != "ok":
        raise CannotStart(f"The SQLite file is damaged ({finding}). Restore a backup with `orbit restore`.")
    return "intact"


def _postgres_state(connection: Connection) -> str:
    versions = "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector'"
    if not (pgvector := connection.scalar(text(versions))):
        raise CannotStart("This Postgres has no pgvector. Install that extension on its machine.")
    return f"pgvector {pgvector}"
