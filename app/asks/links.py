"""A link that answers one ask without signing in, for the destinations that the owner trusts with one."""

import secrets
from typing import Any

from sqlalchemy import select

from app.access.service import hash_secret
from app.asks.models import KIND, AnswerLink, Ask
from app.core.errors import Conflict, NotFound
from app.core.principal import Owner
from app.core.storage.session import Session
from app.events import InboxOpened
from app.inbox.resolving import resolve_item
from app.inbox.schemas import Resolve
from app.inbox.service import open_items
from app.notifications.models import Destination, Notice


def add_to_notices(session: Session, ask: Ask, detail: dict[str, Any]) -> None:
    """Give the notices of a new ask its options and expiry, and each its own link where the destination takes one."""
    queued = select(Notice, Destination).join(Destination)
    for notice, destination in session.execute(
        queued.where(Notice.subject_id == ask.id, Notice.type == InboxOpened.kind)
    ):
        data = notice.payload["data"] | detail
        if destination.answer_links:
            secret = secrets.token_urlsafe(32)
            session.add(AnswerLink(secret_hash=hash_secret(secret), ask_id=ask.id, destination_id=destination.id))
            data["answer_url"] = f"{session.settings.base_url}/answer/{secret}"
        notice.payload = notice.payload | {"data": data}


def find_link(session: Session, secret: str) -> AnswerLink:
    allowed = select(AnswerLink).join(Destination).where(Destination.answer_links, Destination.enabled)
    if (link := session.scalar(allowed.where(AnswerLink.secret_hash == hash_secret(secret)))) is None:
        raise NotFound("This link does not work, or no longer does. Sign in, and answer in the Inbox.")
    return link


def answer_by_link(session: Session, secret: str, how: Resolve) -> None:
    link = find_link(session, secret)
    if not (items := open_items(session, link.ask_id, KIND)):
        raise Conflict("This ask has ended, so nothing was done.")
    # The feed records the destination where it would a key, which shows whose link was used.
    resolve_item(session, Owner(link.destination_id), items[0].id, how)
