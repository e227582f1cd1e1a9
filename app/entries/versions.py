"""The steps that every change to an entry is made of. The caller holds the entry's row."""

from typing import Any

from app.citations.citing import carry_over
from app.core.arguments.fields import MAX_TITLE_CHARS, excerpt
from app.core.errors import NotFound
from app.core.principal import Principal, find_visible
from app.core.storage.session import Session
from app.entries.models import Entry, EntryVersion
from app.events import EntryChanged, publish
from app.inbox.service import NewItem, open_item, replace_items
from app.index import service as index
from app.index.schemas import Document

_COPIED = (
    "kind",
    "title",
    "title_given",
    "trust",
    "tags",
    "reasoning",
    "author",
    "run_key",
    "proposed_trust",
    "supersedes",
    "expires_at",
    "content",
)


def hold_entry(session: Session, entry_id: str) -> Entry | None:
    return session.get(Entry, entry_id, with_for_update=True)


def get_entry(session: Session, by: Principal, entry_id: str, *, hold: bool = False) -> Entry:
    if (entry := find_visible(session, by, Entry, entry_id, hold=hold)) is None:
        raise NotFound(f"There is no entry with the id {entry_id[:200]!r}.")
    return entry


def get_version(session: Session, entry: Entry, number: int | None = None) -> EntryVersion:
    """By default the one that is served."""
    version = session.get(EntryVersion, (entry.id, entry.version if number is None else number))
    if version is None:
        if number and number < entry.latest_version:
            raise NotFound(f"Version {number} of this entry is no longer kept. Its newest is {entry.latest_version}.")
        raise NotFound(f"This entry has no version {number}. Its versions are 1 to {entry.latest_version}.")
    return version


def newest_version(session: Session, entry: Entry) -> EntryVersion:
    return get_version(session, entry, entry.latest_version)


def next_version(session: Session, entry: Entry, changed_by: str, **fields: Any) -> EntryVersion:
    """Not yet stored."""
    entry.latest_version += 1
    defaults = {"state": "accepted", "created_at": session.now}
    return EntryVersion(entry_id=entry.id, version=entry.latest_version, changed_by=changed_by, **defaults | fields)


def copy_version(session: Session, entry: Entry, source: EntryVersion, changed_by: str, **changes: Any) -> EntryVersion:
    version = next_version(session, entry, changed_by, **{name: getattr(source, name) for name in _COPIED} | changes)
    session.add(version)
    carry_over(session, entry.id, source.version, version.version)
    return version


def serve(entry: Entry, version: EntryVersion) -> None:
    entry.served_before = (entry.version, entry.shown_project) if entry.version else None
    entry.version, entry.kind, entry.title, entry.trust = version.version, version.kind, version.title, version.trust
    entry.tags, entry.author, entry.size = version.tags, version.author, len(version.content)
    entry.updated_at, entry.expires_at = version.created_at, version.expires_at
    entry.workspace_wide = entry.workspace_wide and entry.is_knowledge


def activate(entry: Entry, version: EntryVersion) -> None:
    if entry.status in ("archived", "superseded"):
        entry.revived_in = version.version
    entry.status, entry.superseded_by = "active", None


def reindex(session: Session, entry: Entry, analysed: index.Analysed | None = None, *, new: bool = False) -> None:
    """Make search agree with the entry. `analysed` is the served text, if that was done before the write lock."""
    if entry.status != "active":
        index.remove(session, entry.id)
        return
    document = Document(
        entry.id,
        entry.shown_kind,
        entry.title,
        entry.ref,
        entry.trust,
        entry.shown_project,
        entry.author,
        entry.updated_at,
        entry.version,
        tuple(entry.tags),
        entry.expires_at,
        note_path=entry.note_path,
    )
    index.put(session, document, analysed or index.analyse(entry.title, get_version(session, entry).content), new=new)


def retire_items(session: Session, entry: Entry) -> None:
    replace_items(session, entry.id, ["result", "ratification"])


def changed(session: Session, by: Principal, entry: Entry, what: str) -> None:
    """The last step of a change by the owner, or to an entry that another replaced."""
    entry.revision += 1
    reindex(session, entry)
    said = f"{what}: {excerpt(entry.title, MAX_TITLE_CHARS)}"
    publish(
        session,
        EntryChanged(
            by, said, entry.id, None, entry.project, version=entry.version, status=entry.status, trust=entry.trust
        ),
    )


def supersede(session: Session, by: Principal, old: Entry, by_id: str) -> None:
    old.status, old.superseded_by, old.pending_review = "superseded", by_id, False
    retire_items(session, old)
    changed(session, by, old, "Superseded")


def set_status(session: Session, by: Principal, entry: Entry, status: str) -> None:
    """Archive an entry, or make it active again."""
    entry.status, entry.superseded_by, entry.pending_review = status, None, False
    retire_items(session, entry)
    changed(session, by, entry, "Archived" if status == "archived" else "Restored")


def ask_owner(
    session: Session,
    by: Principal,
    entry: Entry,
    version: EntryVersion,
    repeats: str | None = None,
    *,
    reworded: bool = False,
) -> None:
    """`repeats` is the entry in which the owner rejected the same, in other words if `reworded`."""
    kind = "ratification" if entry.pending_review else "result"
    replaced = entry.version if version.state == "pending" else version.version - 1
    detail = {"previous_version": replaced or None, "supersedes": version.supersedes, "run_key": version.run_key}
    if repeats and entry.pending_review:
        detail |= {"repeats": repeats} | ({"reworded": True} if reworded else {})
    item = NewItem(
        kind, entry.id, version.title, version.version, version.author, entry.project, entry.pending_review, detail
    )
    open_item(session, by, item)
