"""Renaming a file, or moving it to another project. Its id, versions, share links and attachments stay."""

import secrets

from sqlalchemy import update

from app.core.errors import Conflict
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries.models import Attachment
from app.events import FileChanged, publish
from app.files import filing, service
from app.files.models import File, Upload
from app.files.schemas import FileUpdate
from app.inbox.models import InboxItem
from app.projects.service import ensure_project


def change_file(session: Session, owner: Owner, file_id: str, change: FileUpdate) -> File:
    """Everything that the owner can ask of a file in one call."""
    service.update_file(session, owner, file_id, change)
    return move_file(session, owner, file_id, ref=change.ref, project=change.project, name=change.name)


def move_file(
    session: Session,
    owner: Owner,
    file_id: str,
    *,
    ref: str | None = None,
    project: str | None = None,
    name: str | None = None,
) -> File:
    """`ref` and `project` are slugs already. A name that only repeated the old ref follows the new one."""
    file = service.get_file(session, owner, file_id, hold=True)
    ref, project = ref or file.ref, ensure_project(session, owner, project) if project else file.project
    if name in (None, file.name):
        name = ref if file.name == file.ref else file.name
    if (ref, project) != (file.ref, file.project):
        _place(session, owner, file, ref, project)
    filing.relabel(session, owner, file, name or file.name, file.content_type)
    return file


def _place(session: Session, owner: Owner, file: File, ref: str, project: str) -> None:
    filing.lock_ref(session, project, ref)
    if taken := filing.find_file(session, project, ref):
        which = "an archived file" if taken.archived_at else "a file"
        raise Conflict(f"The project {project!r} already has {which} with the ref {ref!r}. Choose another ref.")
    said = f"Moved the file {file.project}/{file.ref} to {project}/{ref}"
    if project != file.project:
        # Ends the download links of keys that are limited to the old project.
        file.link_secret = secrets.token_hex(32)
    file.ref, file.project = ref, project
    session.execute(update(Attachment).filter_by(subject_id=file.id).values(ref=ref, project=project))
    session.execute(update(InboxItem).filter_by(subject_id=file.id).values(project=project))
    session.execute(update(Upload).filter_by(file_id=file.id).values(project=project))
    filing.reindex(session, file)
    publish(session, FileChanged(owner, said, file.id, project=project))
