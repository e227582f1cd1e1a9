"""Files and tables that belong to an entry."""

from sqlalchemy import delete, select

from app.core.errors import Forbidden, NotFound
from app.core.principal import find_visible
from app.core.storage.session import Session
from app.entries.models import Attachment, Entry
from app.entries.schemas import AttachmentView
from app.entries.sources import Source
from app.events import Purged
from app.runs.acting import Actor
from app.runs.schemas import Item


def check_attachable(session: Session, actor: Actor, entry_id: str) -> Entry:
    entry = find_visible(session, actor.by, Entry, entry_id)
    if entry is None:
        raise NotFound(f"entry_id: there is no entry with the id {entry_id!r}. orbit_result returns one.")
    if entry.protected and not actor.is_owner:
        raise Forbidden("entry_id: an agent cannot attach to knowledge or to what the owner wrote. Leave it out.")
    return entry


def attach(session: Session, actor: Actor, entry_id: str, item: Item) -> None:
    """`item` is the file or table, with its ref and project."""
    check_attachable(session, actor, entry_id)
    row = item.model_dump(include={"kind", "ref", "title", "project"})
    new = session.upsert(Attachment).values(entry_id=entry_id, subject_id=item.id, **row)
    session.execute(new.on_conflict_do_update(index_elements=["entry_id", "subject_id"], set_=row))


def detach(session: Session, subject_id: str | None) -> None:
    session.execute(delete(Attachment).where(Attachment.subject_id == subject_id))


def attachments_of(session: Session, entry_id: str) -> list[AttachmentView]:
    attached = session.scalars(select(Attachment).filter_by(entry_id=entry_id).order_by(Attachment.subject_id))
    return [AttachmentView.model_validate(each) for each in attached]


def readable_attachments(session: Session, entry_id: str) -> list[AttachmentView]:
    """One that is archived stays attached, and is listed again once it is restored."""

    def is_archived(attachment: AttachmentView) -> bool:
        model = session.wiring.of(Source)[attachment.kind].model
        return session.scalar(select(model.archived_at).where(model.id == attachment.id)) is not None

    return [each for each in attachments_of(session, entry_id) if not is_archived(each)]


def erase_attachment(session: Session, purged: Purged) -> None:
    detach(session, purged.subject_id)
