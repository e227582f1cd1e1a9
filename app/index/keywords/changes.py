"""Which rows of the index were committed between two moments.

SQLite has one writer, so its keys are in the order of commits. Postgres hands keys out before commit, so there each
row is stamped with its transaction, and a moment is a snapshot: the set of transactions that had ended.
"""

from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import ColumnElement, Text, cast, func, literal_column, select, text

from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.index.models import IndexedDocument, Removal

THIS_TRANSACTION: ColumnElement[int] = literal_column("pg_current_xact_id()::text::bigint")

_SNAPSHOT = Prepared(select(cast(func.pg_current_snapshot(), Text), cast(func.pg_current_xact_id_if_assigned(), Text)))
_LAST_KEYS = Prepared(select(*(select(func.max(table.key)).scalar_subquery() for table in (IndexedDocument, Removal))))


@dataclass(frozen=True)
class LastKeys:
    document: int
    removal: int

    NEW_DOCUMENTS = text("key > :document")
    NEW_REMOVALS = text("key > :removal")

    def since(self, earlier: Any) -> dict[str, Any]:
        """The values for the two conditions."""
        return dict(vars(earlier))

    def or_later(self, other: Any) -> Self:
        """A transaction that began a while ago sees less than has been read already."""
        return type(self)(max(self.document, other.document), max(self.removal, other.removal))


@dataclass(frozen=True)
class Snapshot:
    first_unstarted: int
    running: frozenset[int]

    NEW_DOCUMENTS = NEW_REMOVALS = text(
        "(stamp >= :first AND stamp < :last AND stamp <> ALL(CAST(:running AS bigint[]))"
        " OR stamp = ANY(CAST(:ended AS bigint[])))"
    )

    def since(self, earlier: Any) -> dict[str, Any]:
        ended = list(earlier.running - self.running)
        return {
            "first": earlier.first_unstarted,
            "last": self.first_unstarted,
            "running": [*self.running],
            "ended": ended,
        }

    def or_later(self, other: Any) -> Self:
        """Going back is right here: after a failover, transactions are numbered from an earlier point."""
        return self


Moment = LastKeys | Snapshot


def present(session: Session) -> Moment:
    if not session.is_postgres:
        [(document, removal)] = _LAST_KEYS.rows(session)
        return LastKeys(document or 0, removal or 0)
    [(snapshot, own)] = _SNAPSHOT.rows(session)
    _, first_unstarted, others = snapshot.split(":")
    # A snapshot does not list the transaction that took it, which may yet write to the index.
    running = frozenset(int(each) for each in (*others.split(","), own) if each)
    return Snapshot(int(first_unstarted), running)
