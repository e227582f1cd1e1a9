"""Whether the reason for a notice still holds, which is asked before each attempt."""

from collections.abc import Callable

from app.core.storage.session import Session
from app.notifications.models import Destination, Notice
from app.notifications.schemas import TOPIC_OF

# Answers with why the notice must not go any more, or None. It may bring the notice up to date.
Check = Callable[[Session, Notice], str | None]

_checks: dict[str, Check] = {}


def checks_notices(notice_type: str) -> Callable[[Check], Check]:
    def register(check: Check) -> Check:
        _checks[notice_type] = check
        return check

    return register


def why_withheld(session: Session, notice: Notice) -> str | None:
    if notice.destination_id and (topic := TOPIC_OF.get(notice.type)):
        destination = session.get_one(Destination, notice.destination_id)
        if not destination.enabled:
            return "The destination was switched off."
        if topic not in destination.topics:
            return f"The destination no longer takes the topic {topic}."
    check = _checks.get(notice.type)
    return check(session, notice) if check else None
