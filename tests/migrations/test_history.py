import sqlite3
from contextlib import closing, nullcontext

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from app.core.errors import CannotStart
from app.core.migrate import migrate
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.storage.columns import Base
from app.core.storage.state import get_state, set_state
from app.main import open_runtime
from tests.support.databases import postgres_database


def test_the_migrations_make_what_the_models_declare(settings):
    with open_runtime(settings) as runtime, runtime.database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": True})
        assert compare_metadata(context, Base.metadata) == []


def test_an_older_database_is_upgraded_and_sqlite_is_first_copied_aside(database, home):
    with postgres_database() if database == "postgresql" else nullcontext() as url:
        settings = Settings(home=home, database_url=url)
        with closing(Runtime(settings)) as old:
            migrate(old, "0001")
            with old.database.write() as session:
                set_state(session, "kept", "yes")
        with open_runtime(settings) as runtime, runtime.database.read() as session:
            assert (get_state(session, "kept"), session.scalar(text("SELECT count(*) FROM entries"))) == ("yes", 0)
    if database == "sqlite":
        with closing(sqlite3.connect(home / "orbit-schema-0001.db")) as copy:
            assert copy.execute("SELECT version_num, value FROM alembic_version, state").fetchall() == [
                ("0001", '"yes"')
            ]


def test_a_database_from_a_newer_version_is_refused(settings):
    with open_runtime(settings) as runtime, runtime.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(CannotStart, match="newer version"), open_runtime(settings):
        pass


def test_a_second_server_on_one_sqlite_home_is_refused(home):
    with open_runtime(Settings(home=home)), pytest.raises(CannotStart, match="already using"):
        open_runtime(Settings(home=home)).__enter__()
