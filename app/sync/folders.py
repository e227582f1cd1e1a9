"""Synced folders, and what Orbit knows of each."""

from typing import Any

from sqlalchemy import delete, select

from app.core.arguments.slugs import OWNER
from app.core.errors import Conflict, NotFound
from app.core.ids import new_id
from app.core.principal import Owner
from app.core.storage.paging import Page
from app.core.storage.session import Session
from app.entries.models import Entry, is_current
from app.files.naming import ref_for
from app.links.recording import put_in_place
from app.projects.aliases import current_slug
from app.runs.acting import owner_in
from app.sync.models import SyncedFolder, SyncedItem
from app.sync.schemas import FolderCreate, FolderQuery, FolderState, FolderUpdate, FolderView, Results
from app.transfer.models import Imported
from app.transfer.origins import free_ref


class Overtaken(Conflict):
    code = "sync_overtaken"


def list_folders(session: Session, query: FolderQuery) -> Page[FolderView]:
    statement = select(SyncedFolder).order_by(SyncedFolder.id)
    if query.project:
        statement = statement.filter_by(project=current_slug(session, "project", query.project))
    return Page(items=[FolderView.model_validate(each) for each in session.scalars(statement)])


def get_folder(session: Session, folder_id: str, *, hold: bool = False) -> SyncedFolder:
    if (folder := session.get(SyncedFolder, folder_id, with_for_update=hold or None)) is None:
        raise NotFound(f"There is no synced folder with the id {folder_id[:200]!r}.")
    return folder


def hold_at(session: Session, folder_id: str, revision: int) -> SyncedFolder:
    folder = get_folder(session, folder_id, hold=True)
    if folder.revision != revision:
        raise Overtaken("Another sync has changed this folder's project meanwhile. Read its items again.")
    folder.revision += 1
    return folder


def create_folder(session: Session, owner: Owner, wanted: FolderCreate) -> FolderView:
    project = owner_in(session, owner, wanted.project).project
    session.lock(f"import:{project}")
    if session.scalar(select(SyncedFolder.id).filter_by(project=project, machine=wanted.machine, path=wanted.path)):
        raise Overtaken("This folder is already synced with this project.")
    fields = wanted.model_dump(include=set(FolderUpdate.model_fields))
    session.add(folder := SyncedFolder(id=new_id("syn"), project=project, revision=0, created_at=session.now, **fields))
    session.flush()
    for subject_id, path in wanted.imported.items():
        taken = delete(Imported).filter_by(subject_id=subject_id).returning(Imported.sha256, Imported.stamp)
        if row := session.connection().execute(taken).first():
            known = {"path": path, "sha256": row.sha256, "stamp": row.stamp or "", "state": "present"}
            session.add(SyncedItem(id=subject_id, folder_id=folder.id, **known))
            put_in_place(session, subject_id, folder.id, path)
            # An entry that came from an export may have no ref, and a new version is filed by its ref.
            if (entry := session.get(Entry, subject_id)) and entry.ref is None:
                entry.ref = free_ref(session, Entry, entry.project, ref_for(path))
    return FolderView.model_validate(folder)


def update_folder(session: Session, folder_id: str, change: FolderUpdate) -> FolderView:
    folder = get_folder(session, folder_id, hold=True)
    for name, value in change.model_dump(include=set(FolderUpdate.model_fields)).items():
        setattr(folder, name, value)
    folder.revision += 1
    return FolderView.model_validate(folder)


def state_of(session: Session, folder_id: str) -> FolderState:
    """In one answer and without names, since every sync begins with it."""
    revision, item = get_folder(session, folder_id).revision, SyncedItem
    rows = select(item.id, item.path, item.sha256, item.stamp, item.state, item.trust).filter_by(folder_id=folder_id)
    items: list[Any] = [tuple(row) for row in session.connection().execute(rows.order_by(item.id.desc()))]
    return FolderState.model_construct(revision=revision, items=items)


def results_of(session: Session, folder_id: str) -> Results:
    project = get_folder(session, folder_id).project
    filed = select(Entry.id, Entry.revision).where(
        Entry.project == project, is_current(session.now), Entry.filed_by != OWNER
    )
    return Results(revisions={row.id: row.revision for row in session.execute(filed.order_by(Entry.id))})
