from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.citations.footing import with_footing
from app.core.arguments.fields import Version
from app.core.principal import Owner
from app.core.storage.paging import Page, PageQuery
from app.core.storage.session import Session
from app.entries import editing, service
from app.entries.drafts import prepare_draft
from app.entries.models import Entry
from app.entries.schemas import EntryCreate, EntryDetail, EntryQuery, EntryUpdate, EntryView, VersionView
from app.entries.versions import get_entry
from app.runs.acting import as_owner
from app.runs.given import runs_given
from app.runs.schemas import RunView

router = api_router(OwnerRoute, "entries")


class Removed(BaseModel):
    id: str
    status: str


@router.get("/entries")
def list_entries(runtime: CurrentRuntime, query: Annotated[EntryQuery, Query()]) -> Page[EntryView]:
    return runtime.read(service.list_entries, query)


@router.post("/entries", status_code=201)
def create_entry(runtime: CurrentRuntime, owner: CurrentOwner, wanted: EntryCreate) -> EntryDetail:
    draft = prepare_draft(runtime, wanted)
    with runtime.database.write() as session:
        filed = editing.create_entry(session, owner, wanted, draft)
        detail = _detail(session, owner, get_entry(session, owner, filed.id))
    detail.duplicate = filed.duplicate
    return detail


@router.get("/entries/{entry_id}")
def read_entry(
    runtime: CurrentRuntime, owner: CurrentOwner, entry_id: str, version: Version | None = None
) -> EntryDetail:
    with runtime.database.read() as session:
        return _detail(session, owner, get_entry(session, owner, entry_id), version)


@router.patch("/entries/{entry_id}")
def update_entry(runtime: CurrentRuntime, owner: CurrentOwner, entry_id: str, change: EntryUpdate) -> EntryDetail:
    with runtime.database.write() as session:
        return _detail(session, owner, editing.update_entry(session, owner, entry_id, change))


@router.delete("/entries/{entry_id}")
def remove_entry(runtime: CurrentRuntime, owner: CurrentOwner, entry_id: str, purge: bool = False) -> Removed:
    """Archives the entry. With `purge`, erases every version and its index."""
    with runtime.database.write() as session:
        if purge:
            editing.purge_entry(session, owner, entry_id)
        else:
            editing.update_entry(session, owner, entry_id, EntryUpdate(archived=True))
    return Removed(id=entry_id, status="purged" if purge else "archived")


@router.get("/entries/{entry_id}/versions")
def list_entry_versions(
    runtime: CurrentRuntime, owner: CurrentOwner, entry_id: str, query: Annotated[PageQuery, Query()]
) -> Page[VersionView]:
    with runtime.database.read() as session:
        return service.entry_history(session, get_entry(session, owner, entry_id), query)


@router.get("/entries/{entry_id}/versions/{version}/runs")
def list_runs_given_entry(
    runtime: CurrentRuntime, owner: CurrentOwner, entry_id: str, version: Version, query: Annotated[PageQuery, Query()]
) -> Page[RunView]:
    """The runs whose heartbeat carried this version."""
    with runtime.database.read() as session:
        return runs_given(session, get_entry(session, owner, entry_id).id, version, query)


def _detail(session: Session, owner: Owner, entry: Entry, version: int | None = None) -> EntryDetail:
    return with_footing(session, as_owner(owner), service.entry_detail(session, entry, version))
