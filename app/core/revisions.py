"""The schema's revisions. Alembic is loaded only to run migrations, which most starts do not need."""

from pathlib import Path

from sqlalchemy import Connection, inspect

import migrations

_FOLDER = Path(migrations.__file__).parent


def known_revisions() -> list[str]:
    """The oldest first. Each migration's file name starts with its revision."""
    return sorted(path.name[:4] for path in (_FOLDER / "versions").glob("[0-9]*.py"))


def current_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    return revision


def run_migrations(connection: Connection, target: str) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, target)
