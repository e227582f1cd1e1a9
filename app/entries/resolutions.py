"""The owner's verdict on a result or a proposal, and taking it back."""

from dataclasses import replace

from app.core.arguments.slugs import OWNER
from app.core.errors import Conflict, Invalid
from app.core.principal import Owner, Principal
from app.core.storage.session import Session
from app.entries import versions
from app.entries.editing import edited_fields, place
from app.entries.models import Entry, EntryVersion
from app.entries.rejections import remember
from app.entries.schemas import EntryEdits
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.rejections import AS_FALSE
from app.inbox.schemas import Resolve
from app.inbox.service import short_title

_STANDING = ("version", "trust", "status", "project", "workspace_wide", "pending_review")


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot:
    entry = versions.get_entry(session, owner, item.subject_id)
    version = versions.get_version(session, entry, item.version)
    before, revision = _standing(entry, version), entry.revision
    remember(session, item, version, how.resolution)
    if how.resolution == "approve":
        before["replaced"] = _approve(session, owner, entry, version, how)
        if how.edits:
            item.title = short_title(entry.title)
    elif item.kind == "result" or (how.resolution == AS_FALSE and version.version == entry.version):
        versions.set_status(session, owner, entry, "archived")
    else:
        decline(session, owner, entry, version)
    return {"before": before, "revision": entry.revision, "changed": entry.revision != revision}


def _standing(entry: Entry, reviewed: EntryVersion) -> Snapshot:
    return {name: getattr(entry, name) for name in _STANDING} | {"reviewed_trust": reviewed.trust}


def go_back(session: Session, owner: Owner, entry: Entry, reviewed: EntryVersion, earlier: EntryVersion) -> Snapshot:
    """Reject the served version for an earlier one. It is undone as a verdict on the result `reviewed` is."""
    before = _standing(entry, reviewed)
    versions.get_version(session, entry).state = "rejected"
    versions.serve(entry, versions.copy_version(session, entry, earlier, OWNER, proposed_trust=None, supersedes=None))
    entry.pending_review = False
    versions.retire_items(session, entry)
    versions.changed(session, owner, entry, f"Back to version {earlier.version}")
    return {"before": before, "revision": entry.revision, "changed": True}


def decline(session: Session, owner: Owner, entry: Entry, version: EntryVersion) -> None:
    """A proposal keeps the trust that it has, and a version that was held back is never served."""
    entry.pending_review = False
    if version.state == "pending":
        version.state = "rejected"
    versions.retire_items(session, entry)
    versions.changed(session, owner, entry, "Not ratified")


def _approve(session: Session, owner: Owner, entry: Entry, version: EntryVersion, how: Resolve) -> Snapshot | None:
    """Returns the state of the entry that this one replaced, if any."""
    if how.edits and (unknown := how.edits.keys() - EntryEdits.model_fields.keys()):
        raise Invalid(f"edits: {min(unknown)[:60]!r} cannot be edited. Use {', '.join(EntryEdits.model_fields)}.")
    edits = EntryEdits.parse(how.edits or {})
    fields = edited_fields(version, edits)
    proposal = entry.pending_review
    if not (proposal or fields or how.project):
        return None
    ratified = "authoritative" if how.project == "*" else version.proposed_trust if proposal else None
    trust = edits.trust or ratified or version.trust
    version.state = "accepted"
    if fields or not proposal:
        version = versions.copy_version(session, entry, version, OWNER, **fields)
    version.trust = trust
    versions.activate(entry, version)
    entry.pending_review = False
    versions.serve(entry, version)
    entry.updated_at = session.now
    replaced = _take_over(session, owner, entry, version) if proposal else None
    if how.project:
        place(session, owner, entry, how.project)
    versions.retire_items(session, entry)
    versions.changed(session, owner, entry, "Ratified" if entry.is_knowledge else "Approved")
    return replaced


def _take_over(session: Session, by: Principal, entry: Entry, version: EntryVersion) -> Snapshot | None:
    old = versions.hold_entry(session, version.supersedes) if version.supersedes else None
    if old is None or old.status != "active":
        return None
    entry.workspace_wide = entry.is_knowledge and (entry.workspace_wide or old.workspace_wide)
    versions.supersede(session, by, old, entry.id)
    return {"id": old.id, "revision": old.revision}


def _undo(session: Session, owner: Owner, item: InboxItem, snapshot: Snapshot) -> None:
    entry, before = versions.get_entry(session, owner, item.subject_id), snapshot["before"]
    replaced = before.get("replaced")
    old = versions.hold_entry(session, replaced["id"]) if replaced else None
    if entry.revision != snapshot["revision"] or (old and old.revision != replaced["revision"]):
        raise Conflict("The entry has changed since, so this cannot be undone. Edit it in the Vault instead.")
    if not snapshot["changed"]:
        return
    reviewed = versions.get_version(session, entry, item.version)
    served = versions.get_version(session, entry, before["version"])
    item.title = short_title(reviewed.title)
    if entry.version != served.version or entry.trust != before["trust"]:
        versions.serve(entry, versions.copy_version(session, entry, served, OWNER, trust=before["trust"]))
    if reviewed is not served:
        trust = before.get("reviewed_trust", "conclusion")
        versions.copy_version(session, entry, reviewed, OWNER, state="pending", trust=trust)
    place(session, owner, entry, before["project"])
    entry.status, entry.workspace_wide = before["status"], before["workspace_wide"]
    entry.pending_review, item.version = before["pending_review"], entry.latest_version
    versions.changed(session, owner, entry, "Undone")
    if old:
        versions.set_status(session, owner, old, "active")


RESULT_ITEMS = InboxKind("result", ("approve", "reject", AS_FALSE), _resolve, _undo, versions.hold_entry)
RATIFICATION_ITEMS = replace(RESULT_ITEMS, name="ratification")
