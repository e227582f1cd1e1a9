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
    "noted": "This disagreement is only marked in search. Edit or archive either side to end it.",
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
# With these kinds, `text` may give the reason for approve, reject or dismiss, which the agent is told.
_WITH_REASON = ("question", "result", "ratification", "decision", "instructions", "file_change", "table_change")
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
    _refuse_unused(kind, how)
    # Set first, so that listeners to the subject's change can tell that it comes from here.
    item.resolution = how.resolution
    if item.kind in _WITH_REASON and how.resolution != "reply":
        item.reason = (how.text or "").strip() or None
    undo = kind.resolve(session, owner, item, how)
    # Answering a question resolves its item, whether that is done from here or from the thread.
    if item.state != "resolved":
        mark_resolved(session, owner, item, how.resolution, undo)
    return item_view(session, item)


def arguments_of(kind: InboxKind, resolution: str) -> tuple[str, ...]:
    used = kind.arguments.get(resolution) or _USED.get((kind.name, resolution), ())
    return (*used, "text") if kind.name in _WITH_REASON else used


def _refuse_unused(kind: InboxKind, how: Resolve) -> None:
    for name in ("edits", "project", "text", "option", "draft"):
        if getattr(how, name) and name not in arguments_of(kind, how.resolution):
            raise Invalid(f"{name} has no use with {how.resolution} on a {kind.name} item. Nothing was done.")
    if how.edits and kind.name in _EDITABLE:
        refuse_unknown(how.edits, _EDITABLE[kind.name], "edit")


def undo_item(session: Session, owner: Owner, item_id: str) -> ItemView:
    item = _hold(session, item_id)
    if item.state != "resolved":
        raise Conflict(f"This item is {item.state}, so there is nothing to undo.")
    if item.undo is None:
        raise Conflict(f"This {item.kind.replace('_', ' ')} cannot be undone.")
    session.wiring.of(InboxKind)[item.kind].undo(session, owner, item, item.undo)
    reopen(session, owner, item)
    return item_view(session, item)
