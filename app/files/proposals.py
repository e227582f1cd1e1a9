"""An agent's change to a file that another stands behind is stored as a file beside it, until the owner decides."""

import hashlib

from sqlalchemy import select

from app.core.arguments.slugs import MAX_NAME_CHARS, OWNER
from app.core.arguments.warnings import warn
from app.core.storage.session import Session
from app.entries.models import IS_ACTIVE, Attachment, Entry, EntryVersion
from app.files.models import File, FileVersion
from app.files.schemas import Stored
from app.inbox.models import InboxItem
from app.inbox.service import NewItem, open_item, open_items, replace_items
from app.runs.acting import Actor

KIND = "file_change"
_PREFIX = "proposed."


def needs_review(session: Session, actor: Actor, file: File) -> bool:
    """The owner stored these bytes, or they are attached to an entry that this agent could not replace with a guess.

    Going back to an agent's earlier version does not make its file the owner's.
    """
    first_by = select(FileVersion.author).filter_by(file_id=file.id, sha256=file.sha256).order_by(FileVersion.version)
    if file.author == OWNER and session.scalar(first_by.limit(1)) == OWNER:
        return True
    attached = (
        select(Entry.id)
        .join(Attachment, Attachment.entry_id == Entry.id)
        .join(EntryVersion, (EntryVersion.entry_id == Entry.id) & (EntryVersion.version == Entry.version))
        .where(Attachment.subject_id == file.id)
    )
    not_its_own = (Entry.author != actor.name) | (EntryVersion.changed_by == OWNER)
    protected = (
        (Entry.trust == "authoritative") | (Entry.author == OWNER) | ((Entry.trust == "conclusion") & not_its_own)
    )
    return session.scalar(attached.where(IS_ACTIVE, protected).limit(1)) is not None


def ref_for(file: File, actor: Actor) -> str:
    ref = f"{_PREFIX}{actor.name}.{file.ref}"
    return ref if len(ref) <= MAX_NAME_CHARS else f"{_PREFIX}{hashlib.sha256(ref.encode()).hexdigest()}"


def made_for(session: Session, file: File) -> list[File]:
    """Settled proposals too, but none that the owner has made a file of its own by renaming it."""
    items = select(InboxItem.subject_id).where(
        InboxItem.kind == KIND, InboxItem.detail["replaces"].as_string() == file.id
    )
    return list(session.scalars(select(File).where(File.id.in_(items), File.ref.startswith(_PREFIX)).with_for_update()))


def ask_owner(session: Session, actor: Actor, file: File, proposal: Stored) -> Stored:
    if not (proposal.duplicate and open_items(session, proposal.id, KIND)):
        replace_items(session, proposal.id, [KIND])
        title, detail = f"A new version of {proposal.name}", {"replaces": file.id, "previous_version": file.version}
        open_item(
            session,
            actor.by,
            NewItem(KIND, proposal.id, title, proposal.version, actor.name, file.project, True, detail),
        )
    warn(f"A change to {file.ref!r} needs the owner's approval. Until then yours has the ref {proposal.ref!r}.")
    return proposal.model_copy(update={"pending_review": True})
