"""Resolving items, and undoing that."""

from app.core.arguments.inputs import refuse_unknown
from app.core.errors import Conflict, Invalid
from app.core.principal import Owner
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import ItemView, Resolve
from app.inbox.service import get_item, item_view, mark_resolved, reopen

_NOT_OPEN = {
    "resolved": "This item is already resolved.",
    "replaced": "This item's subject has changed since. Look at the Inbox again for the current version.",
    "cleared": "This problem has cleared itself.",
    "filed": "This item has filed itself.",
}
# The arguments that each resolution reads, beside its name.
_USED = {
    ("result", "approve"): ("edits", "project"),
    ("ratification", "approve"): ("edits", "project"),
    ("decision", "approve"): ("edits",),
    ("instructions", "approve"): ("edits",),
    ("mac_call", "approve"): ("edits",),
    ("question", "reply"): ("text",),
}
# Entries and Mac calls check their own edits.
_EDITABLE = {
    "decision": ("text", "rationale", "scope", "expires_at", "expected_version"),
    "instructions": ("instructions",),
}


def _hold(session: Session, item_id: str) -> InboxItem:
    item = get_item(session, item_id)
    session.wiring.of(InboxKind)[item.kind].hold(session, item.subject_id)
    session.refresh(item, with_for_update=True)
    return item


def spelled_plainly(resolution: str) -> str:
    return resolution.lower().replace(" ", "_").replace("-", "_")


def resolve_item(session: Session, owner: Owner, item_id: str, how: Resolve) -> ItemView:
    item = _hold(session, item_id)
    kind, how.resolution = session.wiring.of(InboxKind)[item.kind], spelled_plainly(how.resolution)
    if item.state != "open":
        raise Conflict(_NOT_OPEN[item.state])
    if how.resolution not in kind.resolutions:
        raise Invalid(f"resolution: for a {kind.name} item it must be {' or '.join(kind.resolutions)}.")
    _refuse_unused(item.kind, how)
    undo = kind.resolve(session, owner, item, how)
    # Answering a question resolves its item, whether that is done from here or from the thread.
    if item.state != "resolved":
        mark_resolved(session, owner, item, how.resolution, undo)
    return item_view(session, item)


def _refuse_unused(kind: str, how: Resolve) -> None:
    used = _USED.get((kind, how.resolution), ())
    for name in ("edits", "project", "text"):
        if getattr(how, name) and name not in used:
            raise Invalid(f"{name} has no use with {how.resolution} on a {kind} item. Nothing was done.")
    if how.edits and kind in _EDITABLE:
        refuse_unknown(how.edits, _EDITABLE[kind], "edit")


def undo_item(session: Session, owner: Owner, item_id: str) -> ItemView:
    item = _hold(session, item_id)
    if item.state != "resolved":
        raise Conflict(f"This item is {item.state}, so there is nothing to undo.")
    if item.undo is None:
        raise Conflict(f"This {item.kind.replace('_', ' ')} cannot be undone.")
    session.wiring.of(InboxKind)[item.kind].undo(session, owner, item, item.undo)
    reopen(session, owner, item)
    return item_view(session, item)
