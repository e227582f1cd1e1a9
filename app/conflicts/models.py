from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base, ProjectSlug
from app.inbox.models import InboxItem

KIND = "conflict"
# The state of an item that only marks its sides as disputed, and is listed nowhere.
NOTED = "noted"
UNSETTLED = ("open", NOTED)


class Dispute(Base):
    """The two sides of a `conflict` item, so that either finds it. Its state and sentences are in the item."""

    __tablename__ = "disputes"

    item_id: Mapped[str] = mapped_column(ForeignKey(InboxItem.id, ondelete="CASCADE"), primary_key=True)
    new_id: Mapped[str] = mapped_column(index=True)
    existing_id: Mapped[str] = mapped_column(index=True)
    # None for what the whole workspace reads.
    new_project: Mapped[str | None] = mapped_column(ProjectSlug)
    existing_project: Mapped[str | None] = mapped_column(ProjectSlug)
    # The new sentence is in a version that waits for review, which search does not show.
    held_back: Mapped[bool]
    # A hash for each pair of sentences, by which a pair that the owner has kept is recognised.
    fingerprints: Mapped[list[str]]
    # A hash that is the same when one author disputes one sentence again, with whatever figure.
    series: Mapped[str]
