"""Resolving items, and undoing that."""

from sqlalchemy import select

from app.core.arguments.inputs import refuse_unknown
from app.core.errors import Conflict, Invalid, NotFound
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import ItemView, Refusal, Resolve, ResolvedMany, ResolveMany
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


def resolve_item(session: Session, owner: Owner, item_id: str, how: Resolve) -> ItemView:
    item = _hold(session, item_id)
    kind, how.resolution = (
        session.wiring.of(InboxKind)[item.kind],
        how.resolution.lower().replace(" ", "_").replace("-", "_"),
    )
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


def resolve_many(runtime: Runtime, owner: Owner, how: ResolveMany) -> ResolvedMany:
    """Each item has its own transaction, so one that is refused holds back no other."""
    if (how.ids is None) == (how.agent_id is None):
        raise Invalid("Send either ids or agent_id.")
    with runtime.database.read() as session:
        of_agent = select(InboxItem.id).filter_by(group="ready_to_file", agent_id=how.agent_id)
        ids = how.ids if how.ids is not None else list(session.scalars(of_agent))
    outcome = ResolvedMany(resolved=[], refused=[])
    for item_id in dict.fromkeys(ids):
        try:
            with runtime.database.write() as session:
                resolution = _fitting(session, item_id, how.resolution)
                resolve_item(session, owner, item_id, Resolve(resolution=resolution, text=how.text))
            outcome.resolved.append(item_id)
        except (Conflict, Invalid, NotFound) as error:
            outcome.refused.append(Refusal(id=item_id, detail=error.detail))
    return outcome


def _fitting(session: Session, item_id: str, resolution: str) -> str:
    """Approving a batch also dismisses what in it can only be read, such as a message."""
    kind = session.wiring.of(InboxKind)[get_item(session, item_id).kind]
    if kind.name == "mac_call" and resolution.lower() == "approve":
        raise Conflict("A Mac call is approved on its own card, never in a batch.")
    offered = kind.resolutions
    return "dismiss" if resolution == "approve" and resolution not in offered and "dismiss" in offered else resolution
