from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.storage.paging import Page
from app.files.receiving import received
from app.files.routes import FILE_AS_BODY
from app.sync import applying, folders
from app.sync.schemas import (
    Applied,
    Changes,
    FileChange,
    FolderCreate,
    FolderQuery,
    FolderState,
    FolderUpdate,
    FolderView,
    Results,
)

router = api_router(OwnerRoute, "sync")


@router.get("/sync/folders")
def list_synced_folders(runtime: CurrentRuntime, query: Annotated[FolderQuery, Query()]) -> Page[FolderView]:
    return runtime.read(folders.list_folders, query)


@router.post("/sync/folders", status_code=201)
def create_synced_folder(runtime: CurrentRuntime, owner: CurrentOwner, wanted: FolderCreate) -> FolderView:
    return runtime.write(folders.create_folder, owner, wanted)


@router.patch("/sync/folders/{folder_id}")
def update_synced_folder(runtime: CurrentRuntime, folder_id: str, change: FolderUpdate) -> FolderView:
    """Sets where the folder is now, and all of its options."""
    return runtime.write(folders.update_folder, folder_id, change)


@router.get("/sync/folders/{folder_id}/items")
def list_synced_items(runtime: CurrentRuntime, folder_id: str) -> FolderState:
    return runtime.read(folders.state_of, folder_id)


@router.post("/sync/folders/{folder_id}/items")
def change_synced_items(runtime: CurrentRuntime, owner: CurrentOwner, folder_id: str, wanted: Changes) -> Applied:
    """Refused with `sync_overtaken` unless `revision` is the folder's."""
    return applying.apply_changes(runtime, owner, folder_id, wanted)


@router.post("/sync/folders/{folder_id}/files", openapi_extra=FILE_AS_BODY)
async def put_synced_file(
    runtime: CurrentRuntime, owner: CurrentOwner, folder_id: str, seen: Annotated[FileChange, Query()], request: Request
) -> Applied:
    """The body is a file of the folder that is no note, such as a PDF."""
    async with received(runtime, request) as spool:
        return await run_in_threadpool(applying.apply_file, runtime, owner, folder_id, seen, spool)


@router.get("/sync/folders/{folder_id}/results")
def list_results_to_write_back(runtime: CurrentRuntime, folder_id: str) -> Results:
    return runtime.read(folders.results_of, folder_id)
