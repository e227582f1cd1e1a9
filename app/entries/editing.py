"""The owner's changes to entries."""

from sqlalchemy import delete, select

from app.core.arguments.slugs import EVERY_PROJECT, OWNER
from app.core.errors import Conflict, Invalid, check_version
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries import versions
from app.entries.drafts import Draft
from app.entries.expiry import read_expiry
from app.entries.filing import file_entry
from app.entries.models import Entry, EntryVersion
from app.entries.schemas import EntryCreate, EntryEdits, EntryUpdate, Filed
from app.entries.titles import first_line, given_title
from app.events import publish_purge
from app.index import service as index
from app.projects.service import ensure_project
from app.runs.acting import owner_in

_ONLY_KNOWLEDGE = (
    "project * is for knowledge, which every project reads. Set trust to authoritative, or name a project."
)


def create_entry(session: Session, owner: Owner, wanted: EntryCreate, draft: Draft | None = None) -> Filed:
    if wanted.project == EVERY_PROJECT and wanted.trust != "authoritative":
        raise Invalid(_ONLY_KNOWLEDGE)
    project = None if wanted.project == EVERY_PROJECT else wanted.project
    everywhere = project is None and wanted.trust == "authoritative"
    if project is None and wanted.ref:
        # Workspace-wide knowledge keeps its ref in the project that it came from.
        project = session.scalar(select(Entry.project).where(Entry.ref == wanted.ref, Entry.workspace_wide))
    written_at = session.moment(wanted.created_at)
    actor = owner_in(session, owner, project)
    return file_entry(session, actor, draft or Draft.of(wanted), workspace_wide=everywhere, written_at=written_at)


def update_entry(session: Session, owner: Owner, entry_id: str, change: EntryUpdate) -> Entry:
    entry = versions.get_entry(session, owner, entry_id, hold=True)
    check_version(change.expected_version, entry.latest_version, "the entry")
    served = versions.get_version(session, entry)
    restored = change.restore_version is not None
    source = versions.get_version(session, entry, change.restore_version)
    # Restoring brings back the words. Whether they are trusted, and for how long, is a separate decision.
    edits = ({"trust": served.trust, "expires_at": served.expires_at} if restored else {}) | edited_fields(
        source, change
    )
    if (
        "expires_at" in change.model_fields_set
        and (expiry := read_expiry(session, change.expires_at)) != served.expires_at
    ):
        edits["expires_at"] = expiry
    if edits:
        settled = {"proposed_trust": None, "supersedes": None}
        meant_for_all = entry.workspace_wide or (entry.lowered_from_workspace and not entry.is_knowledge)
        versions.serve(entry, versions.copy_version(session, entry, source, OWNER, **edits | settled))
        entry.workspace_wide = meant_for_all and entry.is_knowledge
        entry.lowered_from_workspace = meant_for_all and not entry.is_knowledge
        entry.pending_review = False
        versions.retire_items(session, entry)
    if change.project:
        place(session, owner, entry, change.project)
    if edits or change.project:
        versions.changed(session, owner, entry, "Edited")
    if change.archived is not None and entry.status != (status := "archived" if change.archived else "active"):
        versions.set_status(session, owner, entry, status)
    return entry


def edited_fields(source: EntryVersion, edits: EntryEdits) -> dict[str, object]:
    """What differs from a version. A change to the words makes the owner their author."""
    named = {name: value for name, value in edits.changes().items() if name in EntryEdits.model_fields}
    # A form sends the title back as it was, which does not turn one that was made from the text into a given one.
    title = given_title(source) if edits.title in (None, source.title) else edits.title
    named["title"] = title or first_line(edits.content or source.content)
    fields = {name: value for name, value in named.items() if value != getattr(source, name)}
    if fields.keys() & {"content", "title"}:
        fields |= {"author": OWNER, "title_given": bool(title)}
    return fields


def place(session: Session, owner: Owner, entry: Entry, project: str) -> None:
    if project == EVERY_PROJECT:
        if not entry.is_knowledge:
            raise Invalid(_ONLY_KNOWLEDGE)
        entry.workspace_wide = True
        return
    project = ensure_project(session, owner, project)
    taken = select(Entry.id).where(Entry.ref == entry.ref, Entry.project == project, Entry.id != entry.id)
    if entry.ref and session.scalar(taken):
        raise Conflict(f"The project {project!r} already has an entry with the ref {entry.ref!r}.")
    entry.project, entry.workspace_wide, entry.lowered_from_workspace = project, False, False


def purge_entry(session: Session, owner: Owner, entry_id: str) -> None:
    entry = versions.get_entry(session, owner, entry_id, hold=True)
    session.execute(delete(Entry).where(Entry.id == entry.id))
    index.remove(session, entry.id)
    publish_purge(session, owner, "entry", entry.id)
