"""A table's keys and filters take a no-break space for a space, and pass over characters that have no width."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0037"
down_revision = "0036"

_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_NO_WIDTH = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_MAIL = re.compile(r"[^\s@/:]+@[^\s@/:]+\.[^\W\d_][\w-]+")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,400})(?:\.[0-9]{1,400})?(?:e[+-][0-9]{1,3})?")
_AT_ONCE = 500

_tables = sa.table("tables", sa.column("id"), sa.column("key"), sa.column("twin_keys", sa.JSON))
_rows = sa.table(
    "table_rows",
    sa.column("table_id"),
    sa.column("until", sa.Integer),
    sa.column("position", sa.BigInteger),
    sa.column("handle"),
    sa.column("compared", sa.JSON),
)


def upgrade() -> None:
    op.add_column("tables", sa.Column("twin_keys", sa.JSON(), nullable=True))
    connection = op.get_bind()
    for table_id, key in connection.execute(sa.select(_tables.c.id, _tables.c.key)).all():
        twins = []
        for row in _rows_of(connection, table_id):
            changes: dict[str, Any] = {}
            forms = {slot: form for slot, stored in row.compared.items() if (form := _comparable(stored))}
            if forms != row.compared:
                changes["compared"] = forms
            if key and row.handle and (new := _key(old := row.handle.removeprefix(f"{table_id}:"))) != old:
                holder = sa.select(_rows.c.position).where(_rows.c.handle == f"{table_id}:{new}")
                if new and connection.scalar(holder) is None:
                    changes["handle"] = f"{table_id}:{new}"
                else:
                    twins.append(old)
            if changes:
                place = {"table_id": table_id, "until": row.until, "position": row.position}
                connection.execute(_rows.update().filter_by(**place).values(changes))
        if twins:
            connection.execute(_tables.update().filter_by(id=table_id).values(twin_keys=twins))


def _rows_of(connection: sa.Connection, table_id: str) -> Iterator[Any]:
    order, last = (_rows.c.until, _rows.c.position), (-1, -1)
    some = sa.select(_rows).filter_by(table_id=table_id).order_by(*order).limit(_AT_ONCE)
    while rows := connection.execute(some.where(sa.tuple_(*order) > last)).all():
        last = (rows[-1].until, rows[-1].position)
        yield from rows


def _as_seen(text: str) -> str:
    if text.isascii() or (seen := _NO_WIDTH.sub("", _SPACE.sub(" ", text))) == text:
        return text
    return unicodedata.normalize("NFC", seen.strip())


def _key(old: str) -> str:
    text = _as_seen(old)
    return text.lower() if text != old and _MAIL.fullmatch(text) else text


def _comparable(stored: str) -> str | None:
    old = stored.partition("!")[2]
    if (text := _as_seen(old)) == old:
        return stored
    return f"{_number_prefix(text) if _NUMBER.fullmatch(text) else '2'}!{text}" if text else None


def _number_prefix(text: str) -> str:
    if not (number := Decimal(text)):
        return "1o"
    size = f"{number.adjusted() + 5000}{text.partition('e')[0].replace('.', '').strip('-0')}"
    return f"1p{size}" if number > 0 else f"1n{size.translate(str.maketrans('0123456789', '9876543210'))}~"
