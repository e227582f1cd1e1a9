"""Applying what a sync found. Each change commits together with its item, so a sync can break off at any moment."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath

from app.core.arguments.fields import one_line
from app.core.arguments.warnings import collect_warnings, warn
from app.core.errors import Conflict, Invalid, TooLarge
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.entries.drafts import Draft
from app.entries.filing import file_entry
from app.entries.models import Entry
from app.entries.schemas import Filing
from app.entries.versions import get_version, reindex
from app.files import blobs
from app.files.filing import add_file, relabel
from app.files.models import File
from app.files.naming import plain_name, ref_for
from app.files.schemas import Placement
from app.files.store import Spool
from app.links.recording import put_in_place
from app.runs.acting import owner_in
from app.sync import subjects
from app.sync.folders import hold_at
from app.sync.models import SyncedFolder, SyncedItem
from app.sync.schemas import Applied, Change, Changes, FileChange, Outcome, Seen
from app.transfer.importing import relabel_entry
from app.transfer.notes import read_note
from app.transfer.origins import free_ref

_LEFT = "It was archived or replaced in Orbit, and stays so. Restore it there to have it synced again."


@dataclass
class _Prepared:
    """A change with the slow work done, which happens before the write lock is taken."""

    change: Change
    draft: Draft | None = None
    written: str | None = None
    failed: bool = False
    warnings: list[str] = field(default_factory=list)


def apply_changes(runtime: Runtime, owner: Owner, folder_id: str, wanted: Changes) -> Applied:
    """In one transaction. A change that is refused is left out, and the others are tried again."""
    prepared = [_prepare(change) for change in wanted.items]
    while True:
        current = None
        try:
            with runtime.database.write() as session:
                folder, outcomes = hold_at(session, folder_id, wanted.revision), []
                for current in prepared:
                    with collect_warnings() as warnings:
                        outcome = _apply(session, owner, folder, current)
                    outcomes.append(outcome.model_copy(update={"warnings": current.warnings + warnings}))
                return Applied(revision=folder.revision, outcomes=outcomes)
        except (Invalid, TooLarge, Conflict) as refusal:
            if current is None or current.failed:
                raise
            current.failed, current.warnings = True, [refusal.detail]


def apply_file(runtime: Runtime, owner: Owner, folder_id: str, seen: FileChange, spool: Spool) -> Applied:
    seen.sha256 = spool.sha256
    placement = Placement.parse({"ref": ref_for(seen.path), "name": PurePosixPath(seen.path).name})
    with blobs.kept(runtime, spool) as content, runtime.database.write() as session:
        folder = hold_at(session, folder_id, seen.revision)
        item, file, status = _earlier(session, owner, folder, seen, File)
        if status.status == "left":
            blobs.give_up(session, content)
        else:
            placement.ref = (file and file.ref) or free_ref(session, File, folder.project, placement.ref)
            actor = owner_in(session, owner, file.project if file else folder.project)
            status.id = add_file(session, actor, placement, content, written_at=_modified(session, seen)).id
            _remember(session, folder, item, status.id, seen)
        return Applied(revision=folder.revision, outcomes=[status])


def _prepare(change: Change) -> _Prepared:
    prepared = _Prepared(change)
    if change.action != "put" or change.text is None:
        return prepared
    with collect_warnings() as prepared.warnings:
        try:
            note = read_note(change.text, PurePosixPath(change.path))
            if note.content:
                fields = {"title": note.title, "content": note.content, "tags": note.tags, "kind": "note"}
                prepared.draft = replace(Draft.of(Filing.parse(fields)), note_path=change.path)
                prepared.written = note.written
            else:
                prepared.change = change.model_copy(update={"action": "archive"})
        except (Invalid, TooLarge, ValueError) as refusal:
            prepared.failed = True
            warn(str(refusal))
    return prepared


def _apply(session: Session, owner: Owner, folder: SyncedFolder, prepared: _Prepared) -> Outcome:
    change = prepared.change
    if prepared.failed:
        return Outcome(status="failed", id=change.id)
    if prepared.draft:
        return _put_note(session, owner, folder, change, prepared.draft, prepared.written)
    if (item := _item(session, folder, change)) is None:
        return Outcome(status="unchanged")
    if change.action == "put":
        return _follow(session, owner, folder, item, change)
    if change.action == "withdraw":
        item.path, was = change.path, item.state
        item.stamp = change.stamp if change.sha256 == item.sha256 else f"{change.stamp}?"
        if was != "withdrawn":
            subjects.withdraw(session, owner, item)
            return Outcome(status="withdrawn", id=item.id)
    elif item.state == "withdrawn":
        session.delete(item)
    elif change.action == "archive" and subjects.archive(session, owner, item):
        return Outcome(status="archived", id=item.id)
    return Outcome(status="unchanged", id=item.id)


def _item(session: Session, folder: SyncedFolder, seen: Seen) -> SyncedItem | None:
    item = session.get(SyncedItem, seen.id) if seen.id else None
    if seen.id and (item is None or item.folder_id != folder.id):
        raise Invalid(f"id: this folder has no item {seen.id!r}.")
    return item


def _follow(session: Session, owner: Owner, folder: SyncedFolder, item: SyncedItem, seen: Seen) -> Outcome:
    """For a file whose bytes are as they were. What the owner has made of it in Orbit since then stands."""
    if seen.sha256 != item.sha256:
        raise Invalid("text: this note has changed, so its text is needed.")
    before, now = PurePosixPath(item.path), PurePosixPath(seen.path)
    revived, subject = subjects.revive(session, owner, item), subjects.subject_of(session, item)
    trust, relabelled = item.trust, False
    if isinstance(subject, Entry) and subjects.is_current(subject):
        if subject.note_path != seen.path:
            subject.note_path = seen.path
            reindex(session, subject)
        title = one_line(now.stem) if subject.title == one_line(before.stem) else None
        relabelled = relabel_entry(session, owner, subject, title, folder.trust if folder.trust != trust else None)
    elif isinstance(subject, File) and subjects.is_current(subject) and before.name != now.name:
        relabel(session, owner, subject, plain_name(now.name) or subject.name, subject.content_type)
    _remember(session, folder, item, item.id, seen)
    if isinstance(subject, Entry) and not subjects.is_current(subject):
        item.trust = trust
    status = "revived" if revived else "moved" if before != now else "updated" if relabelled else "unchanged"
    return Outcome.model_validate({"status": status, "id": item.id})


def _put_note(
    session: Session, owner: Owner, folder: SyncedFolder, seen: Seen, draft: Draft, written: str | None
) -> Outcome:
    item, entry, outcome = _earlier(session, owner, folder, seen, Entry)
    if outcome.status == "left":
        return outcome
    filing = draft.filing
    filing.trust = folder.trust if item is None or item.trust != folder.trust else None  # type: ignore[assignment]
    if isinstance(entry, Entry) and _says_the_same(session, entry, filing):
        outcome.id = entry.id
    else:
        filing.ref = (entry and entry.ref) or free_ref(session, Entry, folder.project, _ref_for_note(seen.path))
        actor = owner_in(session, owner, entry.project if entry else folder.project)
        written_at = (None if entry else session.moment(written)) or _modified(session, seen)
        outcome.id = file_entry(session, actor, draft, written_at=written_at).id
    _remember(session, folder, item, outcome.id, seen)
    return outcome


def _ref_for_note(path: str) -> str:
    return ref_for(str(PurePosixPath(path).with_suffix("")))


def _says_the_same(session: Session, entry: Entry, filing: Filing) -> bool:
    """Other line endings, or a new blank line at the end, make no new version."""
    labels = (filing.title, filing.tags or [], filing.trust or entry.trust) == (entry.title, entry.tags, entry.trust)
    return labels and get_version(session, entry).content == filing.content


def _earlier(
    session: Session, owner: Owner, folder: SyncedFolder, seen: Seen, model: type[subjects.Subject]
) -> tuple[SyncedItem | None, subjects.Subject | None, Outcome]:
    """The item and subject that new bytes continue, if any, and the outcome of filing them."""
    if (item := _item(session, folder, seen)) is None:
        return None, None, Outcome(status="added")
    # A note that returns changed may have lost the very passage that made it private, so it starts a new history.
    if item.state != "withdrawn":
        revived, subject = subjects.revive(session, owner, item), subjects.subject_of(session, item)
        if subject and not subjects.is_current(subject):
            item.path = seen.path
            warn(_LEFT)
            return item, subject, Outcome(status="left", id=item.id)
        if isinstance(subject, model):
            return item, subject, Outcome(status="revived" if revived else "updated")
        # A note that now has to be a file, or the reverse. Its item stays, so that it can still be withdrawn.
        subjects.archive(session, owner, item)
        if subject:
            return None, None, Outcome(status="updated")
    session.delete(item)
    return None, None, Outcome(status="added")


def _modified(session: Session, seen: Seen) -> datetime:
    return min(session.moment(seen.modified_at) or session.now, session.now)


def _remember(session: Session, folder: SyncedFolder, item: SyncedItem | None, subject_id: str, seen: Seen) -> None:
    if item is None:
        session.add(item := SyncedItem(id=subject_id, folder_id=folder.id, state="present"))
    item.path, item.sha256, item.stamp, item.trust = seen.path, seen.sha256, seen.stamp, folder.trust
    put_in_place(session, subject_id, folder.id, seen.path)
