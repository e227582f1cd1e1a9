"""The feed as the Activity page filters it: for the rows it is rendered with, and for those that follow live."""

from typing import Literal

from sqlalchemy import String, literal_column, select
from sqlalchemy.orm import aliased

from app.core.arguments.fields import Slug
from app.core.feed.reading import FeedEntry, position_column
from app.core.storage.models import FeedItem
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session

_LEVELS = {"warning": ("warning", "error"), "error": ("error",)}
# Spelled out, or the partial indexes could not be used.
_INFO = literal_column("'info'", String)


class ActivityQuery(PageQuery):
    agent_id: Slug | None = None
    level: Literal["warning", "error"] | None = None

    def passes(self, entry: FeedEntry) -> bool:
        return self.agent_id in (None, entry.agent_id) and (not self.level or entry.level in _LEVELS[self.level])


def list_entries(session: Session, query: ActivityQuery, through: int) -> Page[FeedEntry]:
    """Newest first, up to the position at which the live stream takes over."""
    position = position_column(session)
    statement, found = select(FeedItem).where(position <= through), FeedItem
    if query.level:
        # Newer SQLite goes through all of an agent's rows, unless the index of its problems holds all that is asked.
        found = aliased(FeedItem)
        statement = statement.join(found, found.id == FeedItem.id)
        statement = statement.where(found.level != _INFO, found.level.in_(_LEVELS[query.level]))
    if query.agent_id:
        statement = statement.where(found.agent_id == query.agent_id)

    def view(item: FeedItem) -> FeedEntry:
        fields = {name: getattr(item, name) for name in FeedEntry.model_fields}
        return FeedEntry(**fields | {"position": getattr(item, position.key)})

    return paged(session, statement, query, (found.id,), view)
