"""Statements of the busiest paths, compiled once and run straight on the driver.

SQLAlchemy takes longer over a small statement than the database does, and a tool call runs up to twenty. These are
still written with it, so that one text serves both databases. They do not flush the session first, and take no `IN`
over a list of varying length.
"""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from sqlalchemy import Connection, Dialect, bindparam, exc, insert, inspect, update
from sqlalchemy.orm import make_transient_to_detached
from sqlalchemy.orm.attributes import set_committed_value

from app.core.storage.columns import Base
from app.core.storage.session import Session

Model = TypeVar("Model", bound=Base)
Processors = list[tuple[int, Callable[[Any], Any]]]


class _Compiled:
    def __init__(self, statement: Any, dialect: Dialect) -> None:
        compiled = statement.compile(dialect=dialect)
        self.sql, self.positions = compiled.string, compiled.positiontup
        self.constants = {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
        writers = (
            (name, bind.type.dialect_impl(dialect).bind_processor(dialect))
            for bind, name in compiled.bind_names.items()
        )
        self.writers = {name: write for name, write in writers if write}
        self.columns = list(statement.exported_columns)
        self.row: Any = namedtuple("row", [column.key for column in self.columns], rename=True)  # type: ignore[misc]
        # Some depend on the type that Postgres reports, so they are made with the first answer.
        self.readers: Processors | None = None


class Prepared:
    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._compiled: dict[str, _Compiled] = {}

    def rows(self, on: Session | Connection, /, **values: Any) -> list[Any]:
        """Named tuples; none for a statement that returns nothing."""
        connection = on.held_connection if isinstance(on, Session) else on
        dialect = connection.dialect
        if (compiled := self._compiled.get(dialect.name)) is None:
            compiled = self._compiled[dialect.name] = _Compiled(self._statement, dialect)
        values = compiled.constants | values
        for name, write in compiled.writers.items():
            values[name] = write(values[name])
        try:
            cursor = connection.connection.cursor()
            cursor.execute(
                compiled.sql, [values[name] for name in compiled.positions] if dialect.positional else values
            )
            found = cursor.fetchall() if compiled.columns else ()
        except dialect.loaded_dbapi.Error as error:
            raise _as_sqlalchemy_error(connection, error) from error
        if compiled.readers is None and found:
            described = zip(compiled.columns, cursor.description, strict=True)
            readers = (
                column.type.dialect_impl(dialect).result_processor(dialect, about[1]) for column, about in described
            )
            compiled.readers = [(place, read) for place, read in enumerate(readers) if read]
        return [compiled.row._make(_read(row, compiled.readers) if compiled.readers else row) for row in found]

    def scalars(self, session: Session, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(session, **values)]

    def scalar(self, session: Session, /, **values: Any) -> Any:
        return next(iter(self.scalars(session, **values)), None)

    def objects(self, session: Session, model: type[Model], /, **values: Any) -> list[Model]:
        """For a statement that selects one whole model. Changes that are not yet flushed are kept."""
        return [_adopt(session, model, row._asdict()) for row in self.rows(session, **values)]


def _read(row: Any, readers: Processors) -> list[Any]:
    values = list(row)
    for place, read in readers:
        values[place] = read(values[place])
    return values


def _as_sqlalchemy_error(connection: Connection, error: Exception) -> Exception:
    dialect = connection.dialect
    if dialect.is_disconnect(error, connection.connection.dbapi_connection, None):  # type: ignore[arg-type]
        # The pool's other connections went with it.
        connection.invalidate(error)
        connection.engine.dispose()
    return exc.DBAPIError.instance(None, None, error, dialect.loaded_dbapi.Error, dialect=dialect)


def _adopt(session: Session, model: type[Model], values: dict[str, Any]) -> Model:
    mapper = model.__mapper__
    key = mapper.identity_key_from_primary_key(tuple(values[column.name] for column in mapper.primary_key))
    if (instance := session.identity_map.get(key)) is None:
        instance = mapper.class_manager.new_instance()
        vars(instance).update(values)
        _attach(session, instance)
    elif not inspect(instance).modified:
        # It may have been read before its row was locked.
        vars(instance).update(values)
    return cast(Model, instance)


def _attach(session: Session, instance: Base) -> None:
    make_transient_to_detached(instance)
    session.add(instance)
    # The session holds its objects weakly, and the next `session.get` should not have to read this one again.
    session.kept.append(instance)


@cache
def inserting(model: type[Base], *, returning_id: bool = False) -> Prepared:
    """Takes a value for every column but a serial id."""
    table: Any = model.__table__
    columns = [column for column in table.c if column is not table.autoincrement_column]
    statement = insert(table).inline().values({column: bindparam(column.name, type_=column.type) for column in columns})
    return Prepared(statement.returning(table.c.id) if returning_id else statement)


@cache
def _updating(model: type[Base], names: tuple[str, ...]) -> Prepared:
    table: Any = model.__table__
    values = {name: bindparam(name, type_=table.c[name].type) for name in names}
    return Prepared(update(table).where(table.c.id == bindparam("_id")).values(values))


def insert_now(session: Session, instance: Base) -> None:
    """`session.add` and a flush, for an object that has its key. Its other columns default to NULL."""
    values = {column.name: vars(instance).get(column.name) for column in instance.__table__.c}
    inserting(type(instance)).rows(session, **values)
    vars(instance).update(values)
    _attach(session, instance)


def update_now(session: Session, instance: Base, **values: Any) -> None:
    """Setting these attributes and a flush, for an object whose key is `id`."""
    _updating(type(instance), tuple(values)).rows(session, _id=instance.id, **values)  # type: ignore[attr-defined]
    for name, value in values.items():
        set_committed_value(instance, name, value)
