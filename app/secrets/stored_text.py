"""Every column that may hold what someone wrote. They are found by their type, so a new feature's are among them."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import JSON, Column, Select, Table, Text, cast, or_, select

from app.core.storage.columns import Base

# Orbit's own settings and credentials, which stop working if they are changed, and what is worked out anew.
_OTHER_TABLES = re.compile(r"keys|sign_in.*|oauth_.*|ping_urls|destinations|blobs|blob_claims|state|jobs")
_OTHER_COLUMNS = re.compile(r".*[._](origin|secret|token|hash|sha256|id|compared)|.*\.(wake|resume)_url|outbox\.url")
_WORD = re.compile(r"[A-Za-z0-9]+")
_MOST_WORDS = 20


def text_columns() -> Iterator[tuple[Table, list[Column[Any]]]]:
    for table in Base.metadata.sorted_tables:
        columns = [
            column
            for column in table.c
            if (type(column.type) is Text or isinstance(column.type, JSON))
            and not (column.primary_key or _OTHER_COLUMNS.fullmatch(f"{table.name}.{column.name}"))
        ]
        if columns and not _OTHER_TABLES.fullmatch(table.name):
            yield table, columns


def keys_of_likely_rows(table: Table, columns: list[Column[Any]], starts: Collection[str]) -> Select[Any]:
    """Rules out most rows that hold none of `starts`, in any letter case."""
    words = {max(_WORD.findall(start), key=len, default="") for start in starts}
    rows = select(*table.primary_key)
    if len(words) > _MOST_WORDS:
        return rows
    return rows.where(or_(*(cast(column, Text).ilike(f"%{word}%") for column in columns for word in words)))


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from strings_in(each)
