"""The feed as the Activity page filters it: for the rows it is rendered with, and for those that follow live."""

from typing import Literal

from sqlalchemy import select, text

from app.core.arguments.fields import Slug
from app.core.feed.reading import FeedEntry, position_column
from app.core.storage.models import FeedItem
from app.core.storage.paging import Page, PageQuery, paged
from app.core.storage.session import Session

_LEVELS = {"warning": ("warning", "error"), "error": ("error",)}
_IN_PARTIAL_INDEX = text("level != 'info'")


class ActivityQuery(PageQuery):
    agent_id: Slug | None = None
    level: Literal["warning", "error"] | None = None

    def passes(self, entry: FeedEntry) -> bool:
        return self.agent_id in (None, entry.agent_id) and (not self.level or entry.level in _LEVELS[self.level])


def list_entries(session: Session, query: ActivityQuery, through: int) -> Page[FeedEntry]:
    """Newest first, up to the position at which the live stream takes over."""
    position = position_column(session)
    statement = select(FeedItem).where(position <= through)
    if query.agent_id:
        statement = statement.filter_by(agent_id=query.agent_id)
    if query.level:
        statement = statement.where(_IN_PARTIAL_INDEX, FeedItem.level.in_(_LEVELS[query.level]))

    def view(item: FeedItem) -> FeedEntry:
        fields = {name: getattr(item, name) for name in FeedEntry.model_fields}
        return FeedEntry(**fields | {"position": getattr(item, position.key)})

    return paged(session, statement, query, (FeedItem.id,), view)
