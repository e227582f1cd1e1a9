"""The owner's verdict on an agent's change to a file."""

from sqlalchemy import select

from app.core.errors import Conflict, Invalid
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries.attachments import attach, detach
from app.entries.models import Attachment
from app.files import filing, proposals, service
from app.files.models import File
from app.files.schemas import FileUpdate
from app.inbox.kinds import InboxKind
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.runs.acting import as_owner
from app.runs.schemas import Item


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> None:
    """The proposal is archived either way, and the file keeps its versions, so neither needs an undo."""
    if how.edits or how.project:
        raise Invalid("A change to a file is approved as it is. Leave out edits and project.")
    proposal = service.get_file(session, owner, item.subject_id)
    if how.resolution == "approve":
        file = session.get(File, (item.detail or {})["replaces"], with_for_update=True)
        if file is None or file.archived_at:
            raise Conflict("The file that this would change is archived or purged. Restore it, or reject this.")
        proposed = service.get_version(session, proposal, item.version)
        approved = service.copy_of(proposed)
        approved.author = proposed.author
        filing.add_version(session, as_owner(owner), file, approved, session.now, copied=proposed)
        _hand_over_attachments(session, owner, proposal, file)
    service.update_file(session, owner, proposal.id, FileUpdate(archived=True))


def _hand_over_attachments(session: Session, owner: Owner, proposal: File, file: File) -> None:
    item = Item(kind="file", id=file.id, version=file.version, title=file.name, ref=file.ref, project=file.project)
    for entry_id in session.scalars(select(Attachment.entry_id).filter_by(subject_id=proposal.id)).all():
        attach(session, as_owner(owner), entry_id, item)
    detach(session, proposal.id)


def _hold(session: Session, file_id: str) -> File | None:
    return session.get(File, file_id, with_for_update=True)


FILE_CHANGE_ITEMS = InboxKind(proposals.KIND, ("approve", "reject"), _resolve, hold=_hold)
