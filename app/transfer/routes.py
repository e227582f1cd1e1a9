from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router
from app.core.storage.paging import Page
from app.files.receiving import received
from app.files.routes import FILE_AS_BODY
from app.transfer import importing, origins
from app.transfer.backup import backup
from app.transfer.exporting import export
from app.transfer.schemas import ExportQuery, ImportCreate, ImportOutcome, ImportQuery, ImportView
from app.transfer.zipping import ZipResponse

router = api_router(OwnerRoute, "transfer")

_ZIP: dict[int | str, Any] = {200: {"content": {"application/zip": {"schema": {"type": "string", "format": "binary"}}}}}


@router.get("/imports")
def list_imports(runtime: CurrentRuntime, query: Annotated[ImportQuery, Query()]) -> Page[ImportView]:
    """What was last imported into a project, so that a client sends only what has changed."""
    return runtime.read(origins.list_imports, query)


@router.post("/imports", status_code=201, openapi_extra=FILE_AS_BODY)
async def import_file(
    runtime: CurrentRuntime, owner: CurrentOwner, wanted: Annotated[ImportCreate, Query()], request: Request
) -> ImportOutcome:
    """The body is one file of a folder. Markdown and text become an entry, and anything else a file."""
    async with received(runtime, request) as spool:
        return await run_in_threadpool(importing.import_one, runtime, owner, wanted, spool)


@router.get("/export", response_class=Response, responses=_ZIP)
def export_vault(runtime: CurrentRuntime, owner: CurrentOwner, wanted: Annotated[ExportQuery, Query()]) -> Response:
    """Entries and decisions as Markdown, tables as CSV, and files."""
    return ZipResponse(runtime, export(runtime, owner, wanted.project), f"orbit-{wanted.project or 'export'}.zip")


@router.get("/backup", response_class=Response, responses=_ZIP)
def take_backup(runtime: CurrentRuntime) -> Response:
    """Everything, as it was at one moment, for `orbit restore`."""
    return ZipResponse(runtime, backup(runtime), f"orbit-backup-{runtime.clock():%Y-%m-%d}.zip")
