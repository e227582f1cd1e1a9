from datetime import datetime

from sqlalchemy import ForeignKey, literal_column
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
    # The agent that it was bound to before that was merged into another.
    merged_from: Mapped[str | None]
    projects: Mapped[list[str] | None]
    mac_access: Mapped[bool] = mapped_column(default=False)
    mac_grant: Mapped[str | None]
    calls_per_minute: Mapped[int | None]
    created_at: Mapped[datetime]
    # When the current secret stops working. An OAuth grant is a key whose secret is replaced at each refresh.
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    # Set on the token of one run. It is not listed, and does not keep other keys from acting as its agent.
    run_key: Mapped[str | None] = mapped_column(index=True)


# A working key that calls tools for good: neither a run's token nor a runner's key.
IS_AN_AGENTS_OWN = Key.revoked_at.is_(None) & Key.run_key.is_(None) & (Key.role != literal_column("'runner'"))


class SignIn(Base):
    """A browser that is signed in. It stands on an owner key, and ends when that key is revoked."""

    __tablename__ = "sign_ins"

    id: Mapped[str] = mapped_column(primary_key=True)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    key_id: Mapped[str] = mapped_column(ForeignKey("keys.id", ondelete="CASCADE"))
    device: Mapped[str]
    created_at: Mapped[datetime]
    seen_at: Mapped[datetime]


class SignInLink(Base):
    __tablename__ = "sign_in_links"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    key_id: Mapped[str] = mapped_column(ForeignKey("keys.id", ondelete="CASCADE"))
    expires_at: Mapped[datetime]
