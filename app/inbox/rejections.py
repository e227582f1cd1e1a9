"""Recognising what the owner has rejected when an agent files it again."""

import hashlib
import re
from dataclasses import dataclass

from sqlalchemy import select

from app.core.arguments.warnings import warn
from app.core.storage.session import Session
from app.inbox.models import InboxItem

AS_FALSE = "reject_as_false"

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_WORD = re.compile(r"\w+(?:[.,]\d+)*|[$€£¥%<>=+?]")
_UNTELLING = frozenset({"a", "an", "the", "please"})


@dataclass(frozen=True)
class Rejected:
    subject_id: str
    as_false: bool
    reason: str | None

    def tell_the_agent(self, outcome: str) -> None:
        said = f"The owner rejected this {'as false ' if self.as_false else ''}before, so {outcome}."
        warn(f"{said} Their reason: {self.reason}" if self.reason else said)


def rejection_of(session: Session, subject_id: str | None) -> Rejected | None:
    """The latest. One that was given outside the Inbox has no item, and so no reason."""
    if subject_id is None:
        return None
    items = select(InboxItem).where(InboxItem.subject_id == subject_id, InboxItem.resolution.in_(("reject", AS_FALSE)))
    item = session.scalar(items.order_by(InboxItem.resolved_at.desc()).limit(1))
    return Rejected(subject_id, bool(item and item.resolution == AS_FALSE), item.reason if item else None)


def statements(text: str) -> set[str]:
    """A hash for each sentence, which case, spacing, punctuation and articles do not change.

    Headings count only in a text that has nothing else.
    """
    sentences = _SENTENCE_END.split(text.casefold().strip())
    body = [each for each in sentences if not each.startswith("#")] or sentences
    plain = {" ".join(word for word in _WORD.findall(each) if word not in _UNTELLING) for each in body}
    return {hashlib.blake2b(each.encode(errors="replace"), digest_size=8).hexdigest() for each in plain if each}
