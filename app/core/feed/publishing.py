"""Publishing what happened: a row for the live feed, and a call to the features that act on it."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete

from app.core.storage.models import FeedItem, Job
from app.core.storage.prepared import inserting
from app.core.storage.session import Session

FEED_TOPIC = "feed"


@dataclass(frozen=True)
class Happening:
    kind: str
    text: str
    subject_id: str | None = None
    agent_id: str | None = None
    project: str | None = None
    run_key: str | None = None
    level: str = "info"
    data: dict[str, Any] | None = None


Listener = Callable[[Session, Happening], None]
_listeners: defaultdict[str, list[Listener]] = defaultdict(list)


def listens(*kinds: str) -> Callable[[Listener], Listener]:
    """Run inside the publisher's transaction: how a feature reacts to one below it. Keep it to a statement or two."""

    def register(listener: Listener) -> Listener:
        for kind in kinds:
            _listeners[kind].append(listener)
        return listener

    return register


def publish(session: Session, happening: Happening) -> int:
    row = vars(happening) | {"position": None, "created_at": session.now}
    item_id: int = inserting(FeedItem, returning_id=True).scalar(session, **row)
    session.signal(FEED_TOPIC)
    tell_listeners(session, happening)
    return item_id


def tell_listeners(session: Session, happening: Happening) -> None:
    """For what other features act on, but is too small for the owner's feed."""
    for listener in _listeners.get(happening.kind, ()):
        listener(session, happening)


def publish_purge(session: Session, kind: str, subject_id: str) -> None:
    """Have every feature erase its copies of a subject's text."""
    session.execute(delete(FeedItem).where(FeedItem.subject_id == subject_id))
    session.execute(delete(Job).where(Job.subject_id == subject_id))
    publish(session, Happening("purged", f"Purged: one {kind}", subject_id))
    session.has_erased = True
