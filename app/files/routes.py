from functools import partial
from typing import Annotated, Any

from fastapi import Query, Request

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.citations.footing import with_footing
from app.core.storage.paging import Page, PageQuery
from app.entries.routes import Removed
from app.files import links, moving, purging, schemas, service
from app.files.blobs import erase_now
from app.files.receiving import store_for_owner
from app.files.schemas import FileDetail, ShareView
from app.runs.acting import as_owner

router = api_router(OwnerRoute, "files")

BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
FILE_AS_BODY: dict[str, Any] = {"requestBody": {"required": True, "content": BYTES}}


@router.get("/files")
def list_files(runtime: CurrentRuntime, query: Annotated[schemas.FileQuery, Query()]) -> Page[schemas.FileView]:
    return runtime.read(service.list_files, query)


@router.post("/files", status_code=201, openapi_extra=FILE_AS_BODY)
async def create_file(
    runtime: CurrentRuntime, owner: CurrentOwner, wanted: Annotated[schemas.FileCreate, Query()], request: Request
) -> schemas.Stored:
    """The body is the file. A ref that exists gets a new version."""
    return await store_for_owner(runtime, owner, request, wanted)


@router.get("/files/{file_id}")
def read_file(runtime: CurrentRuntime, owner: CurrentOwner, file_id: str) -> FileDetail:
    with runtime.database.read(snapshot=True) as session:
        return with_footing(
            session, as_owner(owner), service.detail(session, service.get_file(session, owner, file_id))
        )


@router.patch("/files/{file_id}")
def update_file(runtime: CurrentRuntime, owner: CurrentOwner, file_id: str, change: schemas.FileUpdate) -> FileDetail:
    with runtime.database.write() as session:
        return service.detail(session, moving.change_file(session, owner, file_id, change))


@router.delete("/files/{file_id}")
def remove_file(runtime: CurrentRuntime, owner: CurrentOwner, file_id: str, purge: bool = False) -> Removed:
    """Archives the file. With `purge`, erases every version, its bytes and its index."""
    with runtime.database.write() as session:
        if purge:
            purging.purge_file(session, owner, partial(erase_now, runtime), file_id)
        else:
            service.update_file(session, owner, file_id, schemas.FileUpdate(archived=True))
    return Removed(id=file_id, status="purged" if purge else "archived")


@router.get("/files/{file_id}/versions")
def list_file_versions(
    runtime: CurrentRuntime, owner: CurrentOwner, file_id: str, query: Annotated[PageQuery, Query()]
) -> Page[schemas.FileVersionView]:
    with runtime.database.read() as session:
        return service.list_versions(session, service.get_file(session, owner, file_id), query)


@router.get("/files/{file_id}/shares")
def list_shares(
    runtime: CurrentRuntime, owner: CurrentOwner, file_id: str, query: Annotated[PageQuery, Query()]
) -> Page[ShareView]:
    with runtime.database.read() as session:
        return links.list_shares(session, service.get_file(session, owner, file_id), query)


@router.post("/files/{file_id}/shares", status_code=201)
def create_share(runtime: CurrentRuntime, owner: CurrentOwner, file_id: str, wanted: schemas.ShareCreate) -> ShareView:
    return runtime.write(links.create_share, owner, file_id, wanted)


@router.delete("/files/{file_id}/shares/{share_id}")
def revoke_share(runtime: CurrentRuntime, owner: CurrentOwner, file_id: str, share_id: str) -> ShareView:
    return runtime.write(links.revoke_share, owner, file_id, share_id)
