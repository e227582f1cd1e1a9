"""The Vault's folders and tags, as its page offers them."""

import json
from collections import Counter

from sqlalchemy import ColumnElement, Text, cast, func, select

from app.core.storage.session import Session
from app.entries.models import Entry
from app.index.models import IndexedDocument
from app.index.text.tags import names_and_parents, tag_names

_MOST_TAGS = 200
# Only the index has the `#tags` of a text, and it has only current entries.
_INDEXED_TAGS = cast(IndexedDocument.tags, Text)


def tag_counts(session: Session, *conditions: ColumnElement[bool]) -> list[tuple[str, int]]:
    """The most used tags of the current entries that pass, by name. `client/harbour` also counts for `client`."""
    tagged = select(_INDEXED_TAGS, func.count()).join(Entry, Entry.id == IndexedDocument.id).where(*conditions)
    counts = Counter[str]()
    for tags, count in session.execute(tagged.group_by(_INDEXED_TAGS)):
        counts.update(dict.fromkeys(_names(tags), count))
    return sorted(counts.most_common(_MOST_TAGS))


def has_tag(session: Session, tag: str) -> ColumnElement[bool]:
    """As search's filter reads it."""
    wanted, given = set(tag_names(tag.strip().lower())), cast(Entry.tags, Text)

    def fitting(column: ColumnElement[str]) -> ColumnElement[bool]:
        return column.in_([tags for tags in session.scalars(select(column).distinct()) if wanted <= _names(tags)])

    return fitting(given) | Entry.id.in_(select(IndexedDocument.id).where(fitting(_INDEXED_TAGS)))


def _names(stored: str) -> set[str]:
    return {name for tag in json.loads(stored) for name in names_and_parents(tag)}
