"""What a resolution does to one side. Each step returns what it takes to undo it.

Approving and declining are the Inbox's own, run on a stand-in for the item that the owner would otherwise resolve.
"""

from typing import Any

from sqlalchemy import select

from app.conflicts.sides import TRUST_LEVELS, is_decision
from app.core.arguments.slugs import EVERY_PROJECT, OWNER
from app.core.principal import Owner
from app.core.storage.session import Session
from app.decisions.changes import get_decision, revise
from app.entries import versions
from app.entries.models import Entry, EntryVersion
from app.entries.resolutions import go_back
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import NewItem, open_item, open_items
from app.runs.acting import as_owner


def drop(session: Session, owner: Owner, subject_id: str, version: int) -> Snapshot:
    """Close a decision, decline a version that is held back, or archive an entry."""
    if is_decision(subject_id):
        return _as_inbox(session, owner, "decision", subject_id, version, Resolve(resolution="reject"))
    held_back = version != versions.get_entry(session, owner, subject_id).version
    kind = "ratification" if held_back else "result"
    return _as_inbox(session, owner, kind, subject_id, version, Resolve(resolution="reject"))


def fallback_version(session: Session, conflict: dict[str, Any]) -> EntryVersion | None:
    """The last version of the new side from before it said what is disputed, if that side is a served entry."""
    new = conflict["new"]
    if new["kind"] == "decision" or new["held_back"]:
        return None
    disputed = select(EntryVersion.content).filter_by(entry_id=new["id"], version=new["version"]).correlate(None)
    statements = [new["statement"], *(pair["new"] for pair in conflict["more"])]
    earlier = select(EntryVersion).filter_by(entry_id=new["id"], state="accepted")
    earlier = earlier.where(EntryVersion.version < new["version"], EntryVersion.content != disputed.scalar_subquery())
    earlier = earlier.where(*(~EntryVersion.content.contains(each, autoescape=True) for each in statements))
    revived_in = session.scalar(select(Entry.revived_in).filter_by(id=new["id"]))
    earlier = earlier.where(EntryVersion.version >= (revived_in or 1))
    return session.scalar(earlier.order_by(EntryVersion.version.desc()).limit(1))


def revert(session: Session, owner: Owner, earlier: EntryVersion) -> Snapshot:
    entry = versions.get_entry(session, owner, earlier.entry_id)
    asked, number = _is_asked(session, entry.id), entry.latest_version if entry.pending_review else entry.version
    undo = go_back(session, owner, entry, versions.get_version(session, entry, number), earlier)
    return {"kind": "result", "id": entry.id, "version": number, "undo": undo, "asked": asked}


def retire(session: Session, owner: Owner, subject_id: str, successor_id: str) -> Snapshot:
    if is_decision(subject_id):
        decision = get_decision(session, as_owner(owner), subject_id)
        revise(session, as_owner(owner), decision, {"status": "superseded"})
        undo = {subject_id: [decision.version - 1, decision.version]}
        return {"kind": "decision", "id": subject_id, "version": decision.version, "undo": undo, "asked": False}
    entry = versions.get_entry(session, owner, subject_id)
    step = drop(session, owner, subject_id, entry.version)
    # Only an entry can be an entry's successor. One that a decision overrules stays archived.
    if not is_decision(successor_id):
        entry.status, entry.superseded_by = "superseded", successor_id
    return step


def raise_to(
    session: Session, owner: Owner, subject_id: str, version: int, replaced: dict[str, Any]
) -> Snapshot | None:
    """Approve it if it waits, and give it the standing of what it replaces, if that is of its own sort."""
    if is_decision(subject_id):
        step = _as_inbox(session, owner, "decision", subject_id, version, Resolve(resolution="approve"))
        decision = get_decision(session, as_owner(owner), subject_id)
        if replaced["trust"] == "authoritative":
            revise(session, as_owner(owner), decision, {"source": OWNER})
        step["undo"][subject_id][1] = decision.version
        return step
    entry = versions.get_entry(session, owner, subject_id)
    if entry.pending_review and version != entry.latest_version:
        # Approving this version would settle a later one, which the owner has not seen here.
        return None
    how = Resolve(resolution="approve")
    if replaced["kind"] != "decision":
        own = versions.get_version(session, entry, version)
        wanted = own.proposed_trust if entry.pending_review and own.proposed_trust else own.trust
        how.edits = {"trust": max(wanted, replaced["trust"], key=TRUST_LEVELS.index)}
        how.project = EVERY_PROJECT if replaced["project"] is None and not entry.workspace_wide else None
    step = _as_inbox(session, owner, "ratification", subject_id, version, how)
    versions.retire_items(session, entry)
    return step


def take_back(session: Session, owner: Owner, step: Snapshot) -> int:
    """Returns the version that now stands for the one which the step was about."""
    item = InboxItem(kind=step["kind"], subject_id=step["id"], version=step["version"])
    session.wiring.of(InboxKind)[item.kind].undo(session, owner, item, step["undo"])
    if step["asked"] and not _is_asked(session, item.subject_id):
        _ask_again(session, owner, item.subject_id)
    if item.kind == "decision":
        return item.version
    entry = versions.get_entry(session, owner, item.subject_id)
    return entry.version if item.kind == "result" else entry.latest_version if entry.pending_review else entry.version


def _as_inbox(session: Session, owner: Owner, kind: str, subject_id: str, version: int, how: Resolve) -> Snapshot:
    asked = _is_asked(session, subject_id)
    undo = session.wiring.of(InboxKind)[kind].resolve(
        session, owner, InboxItem(kind=kind, subject_id=subject_id, version=version), how
    )
    return {"kind": kind, "id": subject_id, "version": version, "undo": undo, "asked": asked}


def _is_asked(session: Session, subject_id: str) -> bool:
    return any(open_items(session, subject_id, kind) for kind in ("result", "ratification", "decision"))


def _ask_again(session: Session, owner: Owner, subject_id: str) -> None:
    if is_decision(subject_id):
        decision = get_decision(session, as_owner(owner), subject_id)
        waits, detail = decision.status == "proposed", {"scope": decision.scope}
        where = decision.version, decision.author, decision.project
        open_item(session, owner, NewItem("decision", subject_id, decision.text, *where, waits, detail))
    else:
        entry = versions.get_entry(session, owner, subject_id)
        number = entry.latest_version if entry.pending_review else entry.version
        versions.ask_owner(session, owner, entry, versions.get_version(session, entry, number))
