from typing import Annotated, Any

from fastapi import Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.access.routing import Orbit, OwnerRoute, api_router
from app.core.paging import Page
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
def list_imports(orbit: Orbit, query: Annotated[ImportQuery, Query()]) -> Page[ImportView]:
    """What was last imported into a project, so that a client sends only what has changed."""
    with orbit.database.read() as session:
        return origins.list_imports(session, query)


@router.post("/imports", status_code=201, openapi_extra=FILE_AS_BODY)
async def import_file(orbit: Orbit, wanted: Annotated[ImportCreate, Query()], request: Request) -> ImportOutcome:
    """The body is one file of a folder. Markdown and text become an entry, and anything else a file."""
    async with received(orbit, request) as spool:
        return await run_in_threadpool(importing.import_one, orbit, wanted, spool)


@router.get("/export", response_class=Response, responses=_ZIP)
def export_vault(orbit: Orbit, wanted: Annotated[ExportQuery, Query()]) -> Response:
    """Entries and decisions as Markdown, tables as CSV, and files."""
    return ZipResponse(export(orbit, wanted.project), f"orbit-{wanted.project or 'export'}.zip")


@router.get("/backup", response_class=Response, responses=_ZIP)
def take_backup(orbit: Orbit) -> Response:
    """Everything, as it was at one moment, for `orbit restore`."""
    return ZipResponse(backup(orbit), f"orbit-backup-{orbit.clock():%Y-%m-%d}.zip")
