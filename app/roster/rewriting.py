"""Replacing a slug wherever a row names it. Columns are found by their type, so a new table needs no code here."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, PrimaryKeyConstraint, Table, UniqueConstraint, delete, exists, text, update
from sqlalchemy.sql.elements import ColumnElement

from app.core.storage.columns import AgentSlug, Base, ProjectSlug, ScopeText
from app.core.storage.session import Session
from app.projects.aliases import Kind

_MARKERS = {"agent": AgentSlug, "project": ProjectSlug}


def stop_agents_writes(session: Session) -> None:
    """Every writing tool first locks its agent's row, so this waits for those under way and holds back the rest."""
    if session.is_postgres:
        session.execute(text("LOCK TABLE agents IN EXCLUSIVE MODE"))


def rewrite(session: Session, kind: Kind, old: str, new: str) -> None:
    session.flush()
    for column in _columns(_MARKERS[kind]):
        session.execute(update(column.table).where(column == old).values({column.name: new}))
    for column in _columns(ScopeText):
        session.execute(update(column.table).where(column == f"{kind}:{old}").values({column.name: f"{kind}:{new}"}))
    session.expire_all()


def drop_doubles(session: Session, kind: Kind, old: str, new: str) -> None:
    """Where both have a row that only one may have, such as their copy of one message, the merged one keeps its own."""
    session.flush()
    for table, clashes in _clashes(kind, old, new):
        session.execute(delete(table).where(clashes))


def _columns(marker: type) -> Iterator[Column[Any]]:
    for table in Base.metadata.sorted_tables:
        yield from (column for column in table.columns if isinstance(column.type, marker))


def _clashes(kind: Kind, old: str, new: str) -> Iterator[tuple[Table, ColumnElement[bool]]]:
    """For each unique constraint on such a slug, the condition for rows that the rewrite would make doubles of."""
    for column in _columns(_MARKERS[kind]):
        table, twin = column.table, column.table.alias()
        for constraint in table.constraints:
            if isinstance(constraint, UniqueConstraint | PrimaryKeyConstraint) and column.name in constraint.columns:
                same = [twin.c[other.name] == other for other in constraint.columns if other is not column]
                yield table, (column == old) & exists().where(twin.c[column.name] == new, *same)
