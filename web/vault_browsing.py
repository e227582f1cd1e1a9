"""The Vault's tags, as its page offers them. Only the index has the `#tags` of a text, and it has them in memory."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import JSON, ColumnElement, Text, cast, func, literal, select

from app.core.storage.session import Session
from app.entries.models import Entry, has_status
from app.index.keywords.mirror import Mirror
from app.index.schemas import Filters
from app.index.text.tags import names_and_parents, tag_names

_MOST_TAGS = 200
_FEW = 500
_ENTRIES = ("report", "note", "knowledge")
# Nothing had expired then.
_LONG_AGO = datetime(1970, 1, 1, tzinfo=UTC)


def tag_counts(
    session: Session, mirror: Mirror, status: str, conditions: Sequence[ColumnElement[bool]]
) -> list[tuple[str, int]]:
    """The most used tags of the entries that pass, by name. `client/harbour` also counts for `client`."""
    filters, now = Filters(kinds=_ENTRIES), session.now
    if conditions or status != "active":
        ids = session.scalars(select(Entry.id).where(has_status(status, now), *conditions))
        filters, now = Filters(ids=frozenset(ids)), _LONG_AGO
    with mirror.current(session) as corpus:
        counts = corpus.catalog.tag_counts(corpus.catalog.passing(filters, now))
    return sorted(counts.most_common(_MOST_TAGS))


def has_tag(session: Session, mirror: Mirror, status: str, tag: str) -> ColumnElement[bool]:
    """As search's filter reads it."""
    tag = tag.strip().lower()
    with mirror.current(session) as corpus:
        passes = corpus.catalog.passing(Filters(kinds=_ENTRIES, tags=(tag,)), _LONG_AGO)
        indexed = _is_among(session, [corpus.catalog.ids[slot] for slot in passes.nonzero()[0].tolist()])
    if status == "active":
        return indexed
    # What is archived or superseded has left the index.
    wanted, given = set(tag_names(tag)), cast(Entry.tags, Text)
    in_use = session.scalars(select(given).where(has_status(status, session.now)).distinct())
    return indexed | given.in_([tags for tags in in_use if wanted <= _names(tags)])


def _is_among(session: Session, ids: list[str]) -> ColumnElement[bool]:
    """With one parameter, however many they are."""
    # As JSON: the driver takes far longer over an array.
    given = json.dumps(ids)
    if session.is_postgres:
        listed = select(func.json_array_elements_text(cast(literal(given), JSON)))
    else:
        listed = select(func.json_each(given).table_valued("value"))
    if len(ids) < _FEW:
        return Entry.id.in_(listed)
    # Among many, a page is filled sooner by going through the entries in its order than by looking each one up.
    # As the operand of IS, the list is made into a set once, and neither database joins from it.
    return Entry.id.in_(listed).is_(True)


def _names(stored: str) -> set[str]:
    return {name for tag in json.loads(stored) for name in names_and_parents(tag)}
