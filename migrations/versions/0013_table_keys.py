"""A table's keys keep their letter case, except for mail addresses."""

import re
import unicodedata

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

_MAIL = re.compile(r"[^\s@/:]+@[^\s@/:]+\.[^\W\d_][\w-]+")
_CURRENT = 2**31 - 1
_AT_ONCE = 500

_tables = sa.table("tables", sa.column("id"), sa.column("key"))
_rows = sa.table(
    "table_rows",
    sa.column("table_id"),
    sa.column("until", sa.Integer),
    sa.column("position", sa.BigInteger),
    sa.column("handle"),
    sa.column("cells", sa.JSON),
)


def upgrade() -> None:
    connection = op.get_bind()
    rename = _rows.update().where(_rows.c.handle == sa.bindparam("old")).values(handle=sa.bindparam("new"))
    for table_id, key in connection.execute(sa.select(_tables).where(_tables.c.key.is_not(None))).all():
        current = sa.select(_rows).where(_rows.c.table_id == table_id, _rows.c.until == _CURRENT)
        current, last = current.order_by(_rows.c.position).limit(_AT_ONCE), -1
        while rows := connection.execute(current.where(_rows.c.position > last)).all():
            last = rows[-1].position
            # Keys that were different before are different still, so no new handle is another row's.
            renames = [
                {"old": row.handle, "new": new}
                for row in rows
                if isinstance(value := row.cells.get(key), str) and (new := f"{table_id}:{_key(value)}") != row.handle
            ]
            if renames:
                connection.execute(rename, renames)


def _key(value: str) -> str:
    text = unicodedata.normalize("NFC", value.strip())
    return text.lower() if _MAIL.fullmatch(text) else text
