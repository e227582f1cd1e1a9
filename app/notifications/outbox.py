"""Putting notices in the outbox, in the transaction that caused them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from app.core.credentials.finding import mask
from app.core.ids import new_id
from app.core.storage.prepared import Prepared
from app.core.storage.session import Session
from app.notifications.models import Destination, Notice
from app.notifications.schemas import TOPIC_OF, Topic

OUTBOX_TOPIC = "outbox"

# A job's error often comes with a terminal's colours.
_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
# Control characters but tab and newline, and the overrides of text direction.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")

_ENABLED = Prepared(select(Destination.id, Destination.topics).where(Destination.enabled))


def subscribers(session: Session, topic: Topic) -> list[str]:
    return [destination_id for destination_id, topics in _ENABLED.rows(session) if topic in topics]


def queue(session: Session, **columns: Any) -> Notice:
    defaults = {"state": "pending", "attempts": 0, "created_at": session.now, "next_attempt_at": session.now}
    notice = Notice(id=new_id("ntc"), **defaults | columns)
    session.add(notice)
    session.signal(OUTBOX_TOPIC)
    return notice


def tell(session: Session, destination_id: str, kind: str, title: str, path: str, data: dict[str, Any]) -> Notice:
    """`path` is the dashboard's page for it. The payload has the shape that Standard Webhooks recommends."""
    data, title = {name: mask(value) if isinstance(value, str) else value for name, value in data.items()}, mask(title)
    data = data | {"title": title, "url": session.settings.base_url + path}
    data, title = (
        {name: plain_text(value) if isinstance(value, str) else value for name, value in data.items()},
        plain_text(title),
    )
    payload = {"type": kind, "timestamp": session.now.isoformat(), "data": data}
    return queue(
        session, destination_id=destination_id, type=kind, subject_id=data.get("id"), title=title, payload=payload
    )


def plain_text(text: str) -> str:
    """A notice may end up in a terminal or a log, where agents' words must stay words."""
    return _CONTROLS.sub("\ufffd", _TERMINAL_CODES.sub("", text))


# Answers with why the notice must not go any more, or None. It may bring the notice up to date.
Check = Callable[[Session, Notice], str | None]


@dataclass(frozen=True)
class NoticeCheck:
    # The type of the notices that it is for.
    name: str
    check: Check


def why_withheld(session: Session, notice: Notice) -> str | None:
    if notice.destination_id and (topic := TOPIC_OF.get(notice.type)):
        destination = session.get_one(Destination, notice.destination_id)
        if not destination.enabled:
            return "The destination was switched off."
        if topic not in destination.topics:
            return f"The destination no longer takes the topic {topic}."
    found = session.wiring.of(NoticeCheck).get(notice.type)
    return found.check(session, notice) if found else None
