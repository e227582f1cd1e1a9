from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base


class Untold(Base):
    """A message or decision that an open run has yet to hear of."""

    __tablename__ = "untold_news"

    run_key: Mapped[str] = mapped_column(primary_key=True)
    subject_id: Mapped[str] = mapped_column(primary_key=True)
    created_at: Mapped[datetime]
