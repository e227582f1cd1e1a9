"""Whether the reason for a notice still holds, which is asked before each attempt."""

from collections.abc import Callable
from dataclasses import dataclass

from app.core.storage.session import Session
from app.notifications.models import Destination, Notice
from app.notifications.schemas import TOPIC_OF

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
