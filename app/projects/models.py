from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base


class Project(Base):
    __tablename__ = "projects"

    slug: Mapped[str] = mapped_column(primary_key=True)
    archived: Mapped[bool] = mapped_column(default=False)
    monthly_budget_usd: Mapped[float | None]
    # The month, such as 2031-01, in which it has spent more than that.
    over_budget_in: Mapped[str | None]
    created_at: Mapped[datetime]


class Alias(Base):
    """The slug that a project or an agent had before it was renamed or merged."""

    __tablename__ = "aliases"

    kind: Mapped[str] = mapped_column(primary_key=True)
    old_slug: Mapped[str] = mapped_column(primary_key=True)
    slug: Mapped[str]
