from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base
from app.entries.models import Entry


class Place(Base):
    """Where a synced or imported entry or file lies on the owner's disk."""

    __tablename__ = "places"

    subject_id: Mapped[str] = mapped_column(primary_key=True)
    # The id of the synced folder, or the path of the imported one.
    root: Mapped[str]
    # Inside the root, as the owner spells it. Empty at the top.
    folder: Mapped[str]
    # The whole path and its last part, as `syntax.path_key` spells them.
    key: Mapped[str]
    name: Mapped[str] = mapped_column(index=True)


class Mention(Base):
    """A link in an entry's served text, or an alias that the text gives itself.

    Links are resolved when they are read, so one finds a note that is written later.
    """

    __tablename__ = "mentions"

    entry_id: Mapped[str] = mapped_column(ForeignKey(Entry.id, ondelete="CASCADE"), primary_key=True)
    # wiki, markdown or alias.
    kind: Mapped[str] = mapped_column(primary_key=True)
    target: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(index=True)
