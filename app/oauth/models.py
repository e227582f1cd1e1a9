from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.storage.columns import Base


class OAuthClient(Base):
    __tablename__ = "oauth_clients"

    id: Mapped[str] = mapped_column(primary_key=True)
    # What the client said about itself (RFC 7591), none of it verified.
    registration: Mapped[dict[str, Any]]
    secret_hash: Mapped[str | None]
    created_at: Mapped[datetime]
    # For a client that a document describes: when that has to be fetched again.
    fresh_until: Mapped[datetime | None]


class OAuthRequest(Base):
    """A request for access: waiting for the owner, and once approved for the client to redeem its code."""

    __tablename__ = "oauth_requests"

    id: Mapped[str] = mapped_column(primary_key=True)
    client_id: Mapped[str] = mapped_column(ForeignKey("oauth_clients.id", ondelete="CASCADE"), index=True)
    parameters: Mapped[dict[str, Any]]
    expires_at: Mapped[datetime]
    code_hash: Mapped[str | None] = mapped_column(unique=True)
    # The settings of the key that the code will make.
    approved: Mapped[dict[str, Any] | None]


class OAuthGrant(Base):
    """The refresh token of a key. The key's own secret is the access token."""

    __tablename__ = "oauth_grants"

    key_id: Mapped[str] = mapped_column(ForeignKey("keys.id", ondelete="CASCADE"), primary_key=True)
    client_id: Mapped[str] = mapped_column(ForeignKey("oauth_clients.id"), index=True)
    scopes: Mapped[list[str]]
    # Every refresh token of a grant starts with the same secret, which is how a replaced one is recognised.
    family_hash: Mapped[str] = mapped_column(unique=True)
    refresh_hash: Mapped[str]
    # The token that the present ones were made from, and the random part that went into them.
    previous_hash: Mapped[str | None]
    salt: Mapped[str | None]
    refreshed_at: Mapped[datetime]
