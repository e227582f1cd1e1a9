"""Whether a database may be restored into."""

from contextlib import closing

import sqlalchemy as sa

from app.core.errors import CannotStart, Conflict
from app.core.settings import Settings
from app.core.storage.columns import Base
from app.core.storage.session import Session

# Starting a server once, and looking at its dashboard, fills these.
_FILLED_BY_A_START = {"alembic_version", "feed", "jobs", "sign_in_links", "sign_ins", "state"}
_KEYS_OF_A_START = ("owner.key", "agent.key", "runner.key", "ORBIT_OWNER_KEY")
# Each server's wake-up connection has one of these as its last statement.
_SERVERS = sa.text("""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND (query LIKE 'LISTEN orbit%' OR query LIKE 'SELECT pg_notify%')
""")


def check_no_server(settings: Settings) -> None:
    """For Postgres. On SQLite, holding the home folder shows it."""
    if not settings.database_url:
        return
    engine = sa.create_engine(settings.engine_url, poolclass=sa.NullPool, connect_args={"connect_timeout": 5})
    try:
        with closing(engine.connect()) as connection:
            running = connection.scalar(_SERVERS)
    except sa.exc.DBAPIError as error:
        raise CannotStart(f"Cannot open the database of ORBIT_DATABASE_URL: {error.orig}") from None
    if running:
        raise CannotStart("An Orbit server is using this database. Stop it first.")


def clear_if_unused(session: Session) -> None:
    """Drop what a first start made. Refuse a database that anything has been put into."""
    present = set(sa.inspect(session.connection()).get_table_names())
    ours = [table for table in Base.metadata.sorted_tables if table.name in present]
    for table in ours:
        used = sa.select(sa.literal(1)).select_from(table).limit(1)
        if table.name == "keys":
            used = used.where(table.c.name.not_in(_KEYS_OF_A_START))
        if table.name not in _FILLED_BY_A_START and not table.info.get("derived") and session.scalar(used):
            raise Conflict(
                f"The database is not empty: it has {table.name}. Nothing was changed. "
                "Set ORBIT_HOME to a new folder, or ORBIT_DATABASE_URL to a new database."
            )
    for table in reversed(ours):
        session.execute(sa.schema.DropTable(table))
    session.execute(sa.text("DROP TABLE IF EXISTS alembic_version"))
