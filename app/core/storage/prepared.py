"""Statements of the busiest paths, compiled once and run straight on the driver.

SQLAlchemy takes longer over a small statement than the database does, and a tool call runs up to twenty. These are
still written with it, so that one text serves both databases. They do not flush the session first, and take a list
of varying length only through `among`. On Postgres, one that returns nothing is sent along with the next (`pipeline`).
"""

from collections import defaultdict, namedtuple
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, TypeVar, cast

from sqlalchemy import (
    JSON,
    BindParameter,
    ColumnElement,
    Connection,
    Dialect,
    Integer,
    String,
    bindparam,
    exc,
    insert,
    update,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm.attributes import instance_state, set_committed_value
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from app.core.storage.columns import Base
from app.core.storage.session import Session

Model = TypeVar("Model", bound=Base)
Processors = list[tuple[int, Callable[[Any], Any]]]


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among)
def _compile_among(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    column, texts = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({texts}))"
    # Postgres cannot see the length of this array, so it plans the statement once and for all, with the index.
    return f"{column} = ANY(ARRAY(SELECT json_array_elements_text({texts})))"


def among(column: Any, name: str) -> ColumnElement[bool]:
    """`column IN (…)`, for a list of texts that is given under this name."""
    return _Among(column, bindparam(name, type_=JSON))


@cache
def _with_constants_inline(compiler: Any) -> Any:
    """Given `status = ?` and a partial index on the status, both databases would plan the statement at every call."""

    class Inlining(compiler):  # type: ignore[misc]
        def visit_bindparam(self, bind: BindParameter[Any], **options: Any) -> Any:
            if bind.unique and bind.value is not None and isinstance(bind.type, String | Integer):
                options["literal_binds"] = True
            return super().visit_bindparam(bind, **options)

    return Inlining


def _with_positions(compiled: Any) -> tuple[Any, list[str]]:
    """The text for the driver, and the names of its values in order. libpq wants `$1` in place of `%(name)s`."""
    if compiled.positional:
        return compiled.string, compiled.positiontup
    places: dict[str, str] = defaultdict(lambda: f"${len(places) + 1}")
    return (compiled.string % places).encode(), list(places)


class _Compiled:
    def __init__(self, statement: Any, dialect: Dialect) -> None:
        compiled = _with_constants_inline(cast(Any, dialect.statement_compiler))(dialect, statement)
        self.sql, self.positions = _with_positions(compiled)
        self.constants = {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
        writers = (
            (name, bind.type.dialect_impl(dialect).bind_processor(dialect))
            for bind, name in compiled.bind_names.items()
        )
        self.writers = [(name, write) for name, write in dict(writers).items() if write]
        self.columns = list(statement.exported_columns)
        self.row: Any = namedtuple("row", [column.key for column in self.columns], rename=True)  # type: ignore[misc]
        # Some depend on the type that Postgres reports, so they are made with the first answer.
        self.readers: Processors | None = None

    def parameters(self, given: dict[str, Any]) -> list[Any]:
        values = self.constants | given
        for name, write in self.writers:
            values[name] = write(values[name])
        return [values[name] for name in self.positions]

    def learn_readers(self, dialect: Dialect, column_types: Sequence[int]) -> None:
        typed = zip_longest(self.columns, column_types)
        readers = (column.type.dialect_impl(dialect).result_processor(dialect, code) for column, code in typed)
        self.readers = [(place, read) for place, read in enumerate(readers) if read]


class Prepared:
    def __init__(self, statement: Any) -> None:
        self._statement = statement
        self._compiled: dict[str, _Compiled] = {}

    def rows(self, on: Session | Connection, /, **values: Any) -> list[Any]:
        """Named tuples; none for a statement that returns nothing."""
        connection = on.held_connection if isinstance(on, Session) else on
        dialect = connection.dialect
        compiled = self._compiled_for(dialect)
        run = _on_sqlite if dialect.name == "sqlite" else _on_postgres
        try:
            found, column_types = run(connection.connection.dbapi_connection, compiled, values)
        except dialect.loaded_dbapi.Error as error:
            raise _as_sqlalchemy_error(connection, error) from error
        if compiled.readers is None and found:
            compiled.learn_readers(dialect, column_types)
        if compiled.readers:
            found = [_read(row, compiled.readers) for row in found]
        return [tuple.__new__(compiled.row, row) for row in found]

    def run_for_each(self, session: Session, rows: Sequence[dict[str, Any]]) -> None:
        """For a statement that returns nothing."""
        for values in rows:
            self.rows(session, **values)

    def scalars(self, session: Session, /, **values: Any) -> list[Any]:
        return [row[0] for row in self.rows(session, **values)]

    def scalar(self, session: Session, /, **values: Any) -> Any:
        rows = self.rows(session, **values)
        return rows[0][0] if rows else None

    def objects(self, session: Session, model: type[Model], /, **values: Any) -> list[Model]:
        """For a statement that selects one whole model. Changes that are not yet flushed are kept."""
        return [_adopt(session, model, row._asdict()) for row in self.rows(session, **values)]

    def _compiled_for(self, dialect: Dialect) -> _Compiled:
        if (compiled := self._compiled.get(dialect.name)) is None:
            compiled = self._compiled[dialect.name] = _Compiled(self._statement, dialect)
        return compiled


def read_ahead(session: Session, statements: Iterable[Prepared], /, **values: Any) -> None:
    """Send these plain SELECTs to Postgres together. Each takes those of the values that it names.

    The next call of one with the same values gets that answer, unless something was written or locked in between.
    """
    if session.is_postgres:
        connection = session.held_connection
        driver: Any = connection.connection.dbapi_connection
        for statement in statements:
            compiled = statement._compiled_for(connection.dialect)
            try:
                driver.read_ahead[compiled.sql] = values, driver.send(compiled.sql, compiled.parameters(values))
            except connection.dialect.loaded_dbapi.Error as error:
                raise _as_sqlalchemy_error(connection, error) from error


def _on_sqlite(driver: Any, compiled: _Compiled, values: dict[str, Any]) -> tuple[list[Any], Sequence[int]]:
    return driver.execute(compiled.sql, compiled.parameters(values)).fetchall(), ()


def _on_postgres(driver: Any, compiled: _Compiled, values: dict[str, Any]) -> tuple[list[Any], Sequence[int]]:
    foreseen, sent = driver.read_ahead.pop(compiled.sql, ({}, None))
    if sent is None or not values.items() <= foreseen.items():
        sent = driver.send(compiled.sql, compiled.parameters(values))
    if compiled.columns and sent.rows is None:
        driver.exchange()
    return sent.rows or [], sent.column_types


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
    key = _key_of(model, values)
    if (instance := session.identity_map.get(key)) is None:
        instance = model.__mapper__.class_manager.new_instance()
        vars(instance).update(values)
        _attach(session, instance, key)
    elif not instance_state(instance).modified:
        # It may have been read before its row was locked.
        vars(instance).update(values)
    return cast(Model, instance)


def _key_of(model: type[Base], values: dict[str, Any]) -> Any:
    mapper = model.__mapper__
    return mapper.identity_key_from_primary_key(tuple([values[column.name] for column in mapper.primary_key]))


def _attach(session: Session, instance: Base, key: Any) -> None:
    """As the ORM does for a row that it has loaded. `session.add` takes longer than the statement."""
    state = instance_state(instance)
    state.key, state.session_id = key, session.hash_key
    session.identity_map.add(state)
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


@cache
def _column_names(model: type[Base]) -> list[str]:
    return [column.name for column in model.__table__.c]


def insert_now(session: Session, instance: Base) -> None:
    """`session.add` and a flush, for an object that has its key. Its other columns default to NULL."""
    model, given = type(instance), vars(instance)
    values = {name: given.get(name) for name in _column_names(model)}
    inserting(model).rows(session, **values)
    given.update(values)
    instance_state(instance)._commit_all(given)
    # Postgres refuses a repeated key only with the next statement.
    if (key := _key_of(model, values)) not in session.identity_map:
        _attach(session, instance, key)


def update_now(session: Session, instance: Base, **values: Any) -> None:
    """Setting these attributes and a flush, for an object whose key is `id`."""
    _updating(type(instance), tuple(values)).rows(session, _id=instance.id, **values)  # type: ignore[attr-defined]
    for name, value in values.items():
        set_committed_value(instance, name, value)
