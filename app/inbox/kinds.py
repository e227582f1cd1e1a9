"""The kinds of item. The feature that raises a kind says how it is resolved."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve

Snapshot = dict[str, Any]


@dataclass(frozen=True)
class InboxKind:
    name: str
    resolutions: tuple[str, ...]
    # Applies a resolution that is one of the above, and returns what `undo` needs, or None if it cannot be undone.
    resolve: Callable[[Session, Owner, InboxItem, Resolve], Snapshot | None] = lambda *_: {}
    # Restores the earlier state or raises Conflict. It sets `item.version` if it made a new version.
    undo: Callable[[Session, Owner, InboxItem, Snapshot], None] = lambda *_: None
    # Locks the subject. Writers lock a subject before its items, so resolving must too, or the two deadlock.
    hold: Callable[[Session, str], object] = lambda _session, _subject_id: None
    # The arguments that each resolution reads, beside its name.
    arguments: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # False for a kind that is resolved only one item at a time.
    in_batches: bool = True
