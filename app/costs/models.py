from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base


class Price(Base):
    """In dollars for a million tokens."""

    __tablename__ = "prices"

    model: Mapped[str] = mapped_column(primary_key=True)
    input_usd: Mapped[float | None]
    cached_usd: Mapped[float | None]
    cache_write_usd: Mapped[float | None]
    output_usd: Mapped[float | None]
    # For a run that reports only its total of tokens.
    blended_usd: Mapped[float | None]
    updated_at: Mapped[datetime]
