"""The declarative base, and column types that behave alike on both databases."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, Double, Integer, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase

# SQLite numbers rows by itself only for a column declared exactly INTEGER, which is 64 bits wide there.
Serial = BigInteger().with_variant(Integer(), "sqlite")


class UtcTime(TypeDecorator[datetime]):
    """SQLite stores no offset, so times go in as UTC and get it back on the way out."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return _in_utc(value)

    # SQLAlchemy's own way to and from SQLite's text takes five times as long, and a heartbeat reads a hundred times.
    def bind_processor(self, dialect: Dialect) -> Callable[[Any], Any] | None:
        return _as_text if dialect.name == "sqlite" else super().bind_processor(dialect)

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], Any] | None:
        return _from_text if dialect.name == "sqlite" else _in_utc


def _as_text(value: datetime | None) -> str | None:
    return value.astimezone(UTC).isoformat(" ", "microseconds").removesuffix("+00:00") if value else None


def _from_text(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text + "+00:00") if text else None


def _in_utc(value: datetime | None) -> datetime | None:
    return value and value.astimezone(UTC)


# Rows name agents and projects by slug, so no read needs a join. A rename finds the columns to rewrite by these types.
class AgentSlug(Text):
    pass


class ProjectSlug(Text):
    pass


class ScopeText(Text):
    pass


class Base(DeclarativeBase):
    """A table with `info={"derived": True}` can be rebuilt from the others."""

    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        datetime: UtcTime,
        list[str]: JSON(none_as_null=True),
        dict[str, Any]: JSON(none_as_null=True),
    }
