from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import AgentSlug, Base


class Key(Base):
    __tablename__ = "keys"

    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    role: Mapped[str]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    # The secret's last characters, so that the owner can tell which key a client holds.
    hint: Mapped[str]
    agent_id: Mapped[str | None] = mapped_column(AgentSlug, index=True)
    projects: Mapped[list[str] | None]
    mac_access: Mapped[bool] = mapped_column(default=False)
    mac_grant: Mapped[str | None]
    calls_per_minute: Mapped[int | None]
    created_at: Mapped[datetime]
    # When the current secret stops working. An OAuth grant is a key whose secret is replaced at each refresh.
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
