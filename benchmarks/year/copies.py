"""Repeating a sample of rows into the past by SQL, each time with new ids and earlier times."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from sqlalchemy import Column, Connection, Table, Text, text

from app.core.runtime import Runtime
from app.core.storage.columns import Base, UtcTime
from app.tables.models import CURRENT

# What grows with use. The rest is set up once, or is pruned after a few days.
_GROWING = """runs run_items receipts receipt_items runner_runs feed inbox_items entries entry_versions citations
    search_documents decisions decision_versions messages deliveries asks tasks task_claims task_notes files
    file_versions table_versions table_rows mac_calls mac_disclosures""".split()
# A copy's number, and its day's, take the place of these marks. Decisions and knowledge change about once a day.
_COPY, _DAY = "######", "@@@@@@"
# The rest of these tables' new rows only took the place of earlier ones.
_ONLY = {"table_rows": f"until = {CURRENT}", "search_documents": "kind != 'table'"}
_SPECIAL = {
    "files.ref": "ref || '-' || :copy",
    # The sample changes one row of one table, so each copy is that row's next version.
    "table_versions.version": "version + :number",
    "table_rows.since": "since + :number",
    "table_rows.until": "CASE WHEN :seconds = 0 THEN until ELSE since + :number + 1 END",
    "table_rows.handle": "CASE WHEN :seconds = 0 THEN handle END",
}


@contextmanager
def repeated(runtime: Runtime, copies: int, length: timedelta) -> Iterator[None]:
    """What the block adds is there `copies` times afterwards, once in each `length` of time up to now."""
    tables = [table for table in Base.metadata.sorted_tables if table.name in _GROWING]
    with runtime.database.write() as session:
        for table in tables:
            session.execute(text(f"CREATE TABLE old_{table} AS SELECT {_key(table)} FROM {table}"))
    yield
    with runtime.database.write() as session:
        connection = session.connection()
        _take_sample(connection, tables)
        turns = [
            {
                "number": number,
                "copy": f"{number:06}",
                "day": f"{(length * number).days:06}",
                "seconds": round(length.total_seconds() * (copies - 1 - number)),
            }
            for number in range(copies)
        ]
        for table in tables:
            daily = table.name.startswith("receipt")
            once = list({turn["day"]: turn for turn in turns}.values()) if daily else turns
            connection.execute(text(_copying(connection, table)), once)
        connection.execute(text("UPDATE tables SET version = version + :more"), {"more": copies - 1})
        for name in ("minted", *(f"{kind}_{table}" for table in tables for kind in ("old", "sample"))):
            connection.execute(text(f"DROP TABLE {name}"))


def _key(table: Table) -> str:
    return ", ".join(f'"{column.name}"' for column in table.primary_key)


def _take_sample(connection: Connection, tables: list[Table]) -> None:
    """Move the new rows aside, and list the ids that were made for them."""
    is_new = {
        table: f"({_key(table)}) NOT IN (SELECT * FROM old_{table}) AND {_ONLY.get(table.name, 'true')}"
        for table in tables
    }
    for table in tables:
        connection.execute(text(f"CREATE TABLE sample_{table} AS SELECT * FROM {table} WHERE {is_new[table]}"))
    for table in reversed(tables):
        connection.execute(text(f"DELETE FROM {table} WHERE {is_new[table]}"))
    ids = (
        f"SELECT id, '{_DAY if table.name == 'receipts' else _COPY}' AS mark FROM sample_{table}"
        for table in tables
        if _key(table) == '"id"' and isinstance(table.c.id.type, Text)
    )
    connection.execute(text(f"CREATE TABLE minted AS {' UNION ALL '.join(ids)}"))


def _copying(connection: Connection, table: Table) -> str:
    columns = [column for column in table.c if column is not table.autoincrement_column]
    names = ", ".join(f'"{column.name}"' for column in columns)
    values = ", ".join(_copied(connection, column) for column in columns)
    return f"INSERT INTO {table} ({names}) SELECT {values} FROM sample_{table} ORDER BY {_key(table)}"


def _copied(connection: Connection, column: Column[Any]) -> str:
    name, is_postgres = f'"{column.name}"', connection.dialect.name == "postgresql"
    if str(column) in _SPECIAL:
        return _SPECIAL[str(column)]
    if str(column) == "feed.position" and is_postgres:
        return "id + (CAST(:number AS bigint) + 1) * 10000"
    if isinstance(column.type, UtcTime) and is_postgres:
        return f"{name} - :seconds * interval '1 second'"
    if isinstance(column.type, UtcTime):
        return f"datetime({name}, -:seconds || ' seconds') || substr({name}, 20)"
    if isinstance(column.type, Text) and _mark_ids(connection, column):
        return f"replace(replace({name}, '{_COPY}', :copy), '{_DAY}', :day)"
    return name


def _mark_ids(connection: Connection, column: Column[Any]) -> bool:
    """After the prefix, so that ids still sort by their age."""
    name, sample = f'"{column.name}"', f"sample_{column.table}"
    marked = (
        f"substr({name}, 1, 4) || (SELECT mark FROM minted WHERE minted.id = {sample}.{name}) || substr({name}, 11)"
    )
    statement = f"UPDATE {sample} SET {name} = {marked} WHERE {name} IN (SELECT id FROM minted)"
    return bool(connection.execute(text(statement)).rowcount)
