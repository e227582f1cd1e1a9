from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Index, text
from sqlalchemy.orm import Mapped, defer, mapped_column

from app.core.storage.columns import AgentSlug, Base, Serial

_OPEN = text("ended_at IS NULL")
_HOLDS_CONTENT = text("arguments IS NOT NULL")
_OFFLINE_AFTER = timedelta(seconds=60)


class Mac(Base):
    __tablename__ = "macs"

    agent_id: Mapped[str] = mapped_column(AgentSlug, primary_key=True)
    # The process that serves it now. Only that one is given calls.
    instance: Mapped[str]
    connected: Mapped[bool]
    seen_at: Mapped[datetime]
    version: Mapped[str]
    macos: Mapped[bool]
    confirm: Mapped[str]
    # By tool name: its area, its class and why the Mac does not offer it. All that a call needs to know.
    offers: Mapped[dict[str, Any]]
    # By tool name: its description, input schema and permissions.
    manual: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    permissions: Mapped[dict[str, Any]] = mapped_column(default=dict, deferred=True)
    tools_off: Mapped[list[str]] = mapped_column(default=list)
    stops: Mapped[int] = mapped_column(default=0)
    browser_closes: Mapped[int] = mapped_column(default=0)
    view: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    viewed_at: Mapped[datetime | None]

    def online_at(self, now: datetime) -> bool:
        return self.connected and not self.silent_at(now)

    def silent_at(self, now: datetime) -> bool:
        return now - self.seen_at >= _OFFLINE_AFTER


class MacCall(Base):
    __tablename__ = "mac_calls"
    __table_args__ = (
        Index(None, "mac_id", "created_at", "id"),
        Index(None, "mac_id", sqlite_where=_OPEN, postgresql_where=_OPEN),
        Index(None, "ended_at", sqlite_where=_HOLDS_CONTENT, postgresql_where=_HOLDS_CONTENT),
    )

    id: Mapped[str] = mapped_column(primary_key=True)
    mac_id: Mapped[str] = mapped_column(AgentSlug)
    # Who asked: an agent with its key, or without a key the owner or the Mac's own assistant.
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    key_id: Mapped[str | None]
    run_key: Mapped[str | None]
    name: Mapped[str]
    risk: Mapped[str | None]
    status: Mapped[str]
    stop_requested: Mapped[bool] = mapped_column(default=False)
    # Whether its card waits in the Inbox, rather than on the Mac.
    in_inbox: Mapped[bool] = mapped_column(default=False)
    effect: Mapped[dict[str, Any] | None]
    created_at: Mapped[datetime]
    approved_at: Mapped[datetime | None]
    expires_at: Mapped[datetime]
    ended_at: Mapped[datetime | None]
    # The content, which is erased a day after the call ends.
    arguments: Mapped[dict[str, Any] | None]
    card: Mapped[dict[str, Any] | None]
    edits: Mapped[dict[str, Any] | None]
    outcome: Mapped[dict[str, Any] | None]

    @property
    def own(self) -> bool:
        return self.key_id is None and self.agent_id == self.mac_id


WITHOUT_CONTENT = [defer(column) for column in (MacCall.arguments, MacCall.card, MacCall.edits, MacCall.outcome)]


class Disclosure(Base):
    """How many things of one kind a call gave to its caller."""

    __tablename__ = "mac_disclosures"
    __table_args__ = (Index(None, "mac_id", "created_at"),)

    id: Mapped[int] = mapped_column(Serial, primary_key=True)
    mac_id: Mapped[str] = mapped_column(AgentSlug)
    agent_id: Mapped[str] = mapped_column(AgentSlug)
    kind: Mapped[str]
    count: Mapped[int]
    created_at: Mapped[datetime]
