"""Helping the databases choose their plans.

SQLite is given no statistics. It then plans a statement the same way at any size, so a test on little data shows the
plan, and no figures from when a table was small can mislead it. Where it would guess wrong, the statement says so.
"""

from typing import Any

from sqlalchemy import Boolean, ColumnElement, Connection, Index, Select, literal_column, text
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Mostly(FunctionElement[bool]):
    type, inherit_cache = Boolean(), True


@compiles(_Mostly)
def _as_it_is(element: _Mostly, compiler: SQLCompiler, **options: Any) -> str:
    return f"({compiler.process(element.clauses, **options)})"


@compiles(_Mostly, "sqlite")
def _as_likely(element: _Mostly, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely({compiler.process(element.clauses, **options)})"


def mostly(condition: ColumnElement[bool]) -> ColumnElement[bool]:
    """A condition that most rows meet. SQLite would take it for a narrow one, and start from its index."""
    return _Mostly(condition).as_comparison(1, 1)


def has_a_row(rows: Select[Any]) -> ColumnElement[bool]:
    """EXISTS, looked up for each outer row. Postgres may answer a real one by first reading all of the inner rows."""
    return (
        rows.with_only_columns(literal_column("1"), maintain_column_froms=True).limit(1).scalar_subquery().is_not(None)
    )


def partial_index(name: str | None, condition: str, *columns: str) -> Index:
    """Only a statement that spells the condition out, with no parameter in it, can use the index."""
    return Index(name, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


def refresh_statistics(connection: Connection) -> None:
    """After a restore or a migration. Postgres would plan blindly until its autovacuum came by."""
    if connection.dialect.name == "postgresql":
        # Without figures it takes a table to have ten pages. One that it knew to be smaller it would scan as it fills.
        filled = """SELECT CAST(CAST(oid AS regclass) AS text) FROM pg_class
            WHERE relkind = 'r' AND relnamespace = to_regnamespace(quote_ident(current_schema()))
            AND pg_relation_size(oid) > 10 * 8192"""
        for table in connection.scalars(text(filled)).all():
            connection.exec_driver_sql(f"ANALYZE {table}", execution_options={"no_parameters": True})
