from functools import partial
from typing import Annotated

from fastapi import Path, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from app.access.routing import CurrentOwner, CurrentRuntime, OwnerRoute, api_router, own_query
from app.core.arguments.fields import MAX_INTEGER, Ref
from app.core.arguments.jsontext import read_body
from app.core.http.errors import MEDIA_TYPE, Problem
from app.core.storage.paging import Page
from app.runs.acting import owner_in
from app.tables import editing, history, schemas, service
from app.tables.exporting import export_file
from app.tables.importing import import_file
from app.tables.modes import Batch
from app.tables.overwrites import Unconfirmed
from app.tables.reading import read_page
from app.tables.schemas import TableView, Written
from app.tables.sheets.reader import MAX_FILE_BYTES
from app.tables.sheets.writers import FORMATS
from app.tables.writing import write

router = api_router(OwnerRoute, "tables")

Where = Annotated[schemas.InProject, Query()]
VersionNumber = Annotated[int, Path(ge=0, le=MAX_INTEGER)]

_BINARY = {"schema": {"type": "string", "format": "binary"}}


class WouldOverwrite(Problem):
    overwrites: list[schemas.Overwrite]
    total: int
    confirm: str


@router.get("/tables")
def list_tables(
    runtime: CurrentRuntime, owner: CurrentOwner, query: Annotated[schemas.TableQuery, Query()]
) -> Page[TableView]:
    return runtime.read(service.list_tables, owner, query)


@router.get("/tables/{ref}")
def get_table(runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, where: Where) -> TableView:
    with runtime.database.read() as session:
        return TableView.model_validate(service.owners_table(session, owner, where.project, ref))


@router.patch("/tables/{ref}")
def update_table(
    runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, where: Where, change: schemas.TableUpdate
) -> TableView:
    with runtime.database.write() as session:
        table = service.owners_table(session, owner, where.project, ref, hold=True)
        editing.update_table(session, owner, table, change)
        return TableView.model_validate(table)


@router.delete("/tables/{ref}")
def archive_or_purge_table(
    runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, query: Annotated[schemas.TableRemoval, Query()]
) -> TableView:
    with runtime.database.write() as session:
        table = service.owners_table(session, owner, query.project, ref, hold=True)
        if query.purge:
            service.purge(session, owner, table)
        else:
            service.set_archived(session, owner, table, True)
        return TableView.model_validate(table)


@router.get("/tables/{ref}/rows", openapi_extra=own_query(schemas.OwnerRowQuery))
def read_rows(runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, request: Request) -> schemas.OwnerRows:
    """Takes the arguments of `orbit_table_get`, with `where` as JSON, and also `q` and `offset`."""
    query = schemas.OwnerRowQuery.parse(dict(request.query_params))
    with runtime.database.read(snapshot=True) as session:
        table = service.owners_table(session, owner, query.project, ref)
        page = read_page(session, table, query, text=query.q, skip=query.offset)
    return schemas.OwnerRows(**page.answer(), row_ids=page.row_ids, archived_at=table.archived_at)


@router.post("/tables/{ref}/rows")
def write_rows(
    runtime: CurrentRuntime,
    owner: CurrentOwner,
    ref: Ref,
    where: Where,
    sent: schemas.OwnerRowsWrite,
    response: Response,
) -> Written:
    batch = Batch(sent.rows)
    batch.check()
    with runtime.database.write() as session:
        return _with_status(write(session, owner_in(session, owner, where.project), ref, batch, sent), response)


@router.patch("/tables/{ref}/rows/{row_id}")
def edit_row(
    runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, row_id: str, where: Where, edit: schemas.RowEdit
) -> Written:
    with runtime.database.write() as session:
        table = service.owners_table(session, owner, where.project, ref, hold=True)
        return editing.edit_row(session, owner, table, row_id, edit.cells)


@router.delete("/tables/{ref}/rows/{row_id}")
def delete_row(runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, row_id: str, where: Where) -> Written:
    with runtime.database.write() as session:
        return editing.delete_row(
            session, owner, service.owners_table(session, owner, where.project, ref, hold=True), row_id
        )


@router.get("/tables/{ref}/versions")
def list_versions(
    runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, query: Annotated[schemas.HistoryQuery, Query()]
) -> Page[schemas.VersionView]:
    with runtime.database.read() as session:
        return history.list_versions(session, service.owners_table(session, owner, query.project, ref), query)


@router.get("/tables/{ref}/versions/{version}/changes")
def list_changes(
    runtime: CurrentRuntime,
    owner: CurrentOwner,
    ref: Ref,
    version: VersionNumber,
    query: Annotated[schemas.ChangesQuery, Query()],
) -> Page[schemas.RowChange]:
    with runtime.database.read(snapshot=True) as session:
        return history.list_changes(session, service.owners_table(session, owner, query.project, ref), version, query)


@router.post("/tables/{ref}/revert")
def revert_table(
    runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, where: Where, wanted: schemas.Revert
) -> Written:
    with runtime.database.write() as session:
        return editing.revert(
            session, owner, service.owners_table(session, owner, where.project, ref, hold=True), wanted
        )


@router.post(
    "/tables/{ref}/import",
    response_model=Written,
    openapi_extra={"requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}},
)
async def import_table(
    runtime: CurrentRuntime,
    owner: CurrentOwner,
    ref: Ref,
    options: Annotated[schemas.TableImport, Query()],
    request: Request,
    response: Response,
) -> Written | Response:
    """The body is a CSV, TSV or xlsx file. A 409 lists the cells that it would overwrite, and gives `confirm`."""
    data = await read_body(request, MAX_FILE_BYTES)
    try:
        return _with_status(await run_in_threadpool(partial(import_file, runtime, owner, ref, data, options)), response)
    except Unconfirmed as error:
        found = error.found
        problem = WouldOverwrite(
            title="Conflict",
            status=error.status,
            code=error.code,
            detail=error.detail,
            overwrites=found.listed,
            total=found.total,
            confirm=found.confirm,
        )
        return Response(problem.model_dump_json(), error.status, media_type=MEDIA_TYPE)


@router.get(
    "/tables/{ref}/export",
    response_class=Response,
    responses={200: {"content": {form.media_type: _BINARY for form in FORMATS.values()}}},
)
def export_table(
    runtime: CurrentRuntime, owner: CurrentOwner, ref: Ref, options: Annotated[schemas.TableExport, Query()]
) -> Response:
    return export_file(runtime, owner, ref, options)


def _with_status(written: Written, response: Response) -> Written:
    response.status_code = 201 if written.version == 1 else 200
    return written
