"""Reading the feed without missing a row.

SQLite has one writer, so ids are in commit order. Postgres hands out ids before commit, and a reader that followed
them would skip a row that commits late. There rows get a `position` after they commit, under a lock.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import func, select, text
from sqlalchemy.orm import InstrumentedAttribute

from app.core.background.sweeps import sweep
from app.core.runtime import Runtime
from app.core.storage.models import FeedItem
from app.core.storage.session import Session
from app.core.storage.state import get_state, set_state

FEED_TOPIC = "feed"
PRUNED_THROUGH = "feed.pruned_through"
# A purge may delete the newest rows, and a reader may be holding one of their positions.
_NUMBERED_THROUGH = "feed.numbered_through"
BATCH = 500

_NUMBER_COMMITTED_ROWS = text("""
    UPDATE feed SET position = numbered.position
    FROM (
        SELECT id, row_number() OVER (ORDER BY id) + :last AS position
        FROM feed WHERE position IS NULL
    ) AS numbered
    WHERE feed.id = numbered.id
    RETURNING feed.position
""")


class FeedEntry(BaseModel):
    position: int
    kind: str
    text: str
    level: str
    subject_id: str | None
    agent_id: str | None
    project: str | None
    run_key: str | None
    principal: str | None
    key_id: str | None
    data: dict[str, Any] | None
    created_at: datetime


@dataclass(frozen=True)
class Reset:
    """The reader's place was pruned, or is from another database. It should reload, and goes on from `position`."""

    position: int


def position_column(session: Session) -> InstrumentedAttribute[Any]:
    return FeedItem.position if session.is_postgres else FeedItem.id


def number_new_rows(runtime: Runtime) -> None:
    if runtime.database.is_postgres:
        with runtime.database.write() as session:
            session.lock("feed")
            last = max(newest_position(session), get_state(session, _NUMBERED_THROUGH) or 0)
            if given := session.scalars(_NUMBER_COMMITTED_ROWS, {"last": last}).all():
                set_state(session, _NUMBERED_THROUGH, max(given))


def newest_position(session: Session) -> int:
    return session.scalar(select(func.max(position_column(session)))) or 0


def entries_after(session: Session, after: int) -> list[FeedEntry]:
    position = position_column(session)
    columns = [getattr(FeedItem, name) for name in FeedEntry.model_fields if name != "position"]
    statement = select(position.label("position"), *columns).where(position > after).order_by(position).limit(BATCH)
    return [FeedEntry(**row) for row in session.execute(statement).mappings()]


def starting_place(runtime: Runtime, after: int | None) -> int | Reset:
    number_new_rows(runtime)
    with runtime.database.read() as session:
        newest = newest_position(session)
        if after is None:
            return newest
        return after if (get_state(session, PRUNED_THROUGH) or 0) <= after <= newest else Reset(newest)


@sweep(seconds=30)
def number_feed(runtime: Runtime) -> None:
    """Readers number rows as they follow. This keeps the first reader after a long while from doing it all."""
    number_new_rows(runtime)
