"""What the owner does to a table from its pages: edit, import, export, go back, archive and purge."""

from pathlib import PurePath
from typing import Any

from fastapi import Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from app.core.arguments.fields import Ref
from app.core.arguments.jsontext import clean, parse_json, read_body
from app.core.arguments.warnings import collect_warnings
from app.core.errors import Invalid
from app.core.storage.session import Session
from app.runs.acting import as_owner
from app.tables import editing, exporting, importing, service
from app.tables.comparing import as_text
from app.tables.models import Table
from app.tables.modes import Batch
from app.tables.overwrites import Unconfirmed
from app.tables.schemas import Revert, TableExport, TableImport, TableUpdate, WriteOptions, Written
from app.tables.sheets.reader import MAX_FILE_BYTES
from app.tables.typed_in import typed_in
from app.tables.writing import write_to
from web.pages.tables import table_path
from web.routing import page_router
from web.visit import CurrentVisit, Visit

router = page_router()

_CELL_FIELD = "cell."


class _Upload(TableImport):
    ref: Ref


@router.post("/tables/import")
async def import_file(visit: CurrentVisit) -> Response:
    """A table that is given no name takes the file's, and must be a new one."""
    name, ref = PurePath(visit.query.get("filename", "")).stem, visit.query.get("ref")
    new: dict[str, Any] = {} if visit.query.get("mode") else {"expected_version": 0, "title": ref or name}
    options = visit.from_query(_Upload, ref=ref or name, **new)
    data = await read_body(visit.upload, MAX_FILE_BYTES)
    return await run_in_threadpool(_import, visit, data, options)


def _import(visit: Visit, data: bytes, options: _Upload) -> Response:
    if options.expected_version == 0:
        with visit.runtime.database.read() as session:
            if service.find_table(session, service.owners_project(session, visit.owner, options.project), options.ref):
                raise Invalid(f"There is a table {options.ref!r} already. Give another name, or import from its page.")
    try:
        with collect_warnings() as warnings:
            written = importing.import_file(visit.runtime, visit.owner, options.ref, data, options, always_ask=True)
    except Unconfirmed as asked:
        question = visit.fragment("tables/overwrites.html", found=asked.found, outdated=asked.outdated, text_of=as_text)
        return HTMLResponse(question, asked.status, {"Orbit-Question": "true"})
    if warnings:
        table = visit.runtime.read(service.table_with_id, visit.owner, written.id)
        return visit.render("tables/imported.html", table=table, outcome=_outcome(written), warnings=warnings)
    return visit.redirect(table_path(written.id), _outcome(written))


@router.get("/tables/{table_id}/export")
def export(visit: CurrentVisit, table_id: str) -> Response:
    table = visit.runtime.read(service.table_with_id, visit.owner, table_id)
    return exporting.export_file(
        visit.runtime, visit.owner, table.ref, visit.from_query(TableExport, project=table.project)
    )


@router.post("/tables/{table_id}/rows")
def add_row(visit: CurrentVisit, table_id: str) -> Response:
    with visit.runtime.database.write() as session:
        table = service.table_with_id(session, visit.owner, table_id, hold=True)
        added = _add_column(session, visit, table)
        cells = {name: typed_in(session, table, name, text) for name, text in _fields(visit).items() if text}
        if cells or not added:
            batch = Batch([cells], label=lambda _: "The row")
            batch.check()
            actor = as_owner(visit.owner, table.project)
            if write_to(session, actor, table, batch, WriteOptions(mode="append")).skipped:
                raise Invalid(f"Another row already has that {table.key}. Each row needs its own.")
    return visit.back("Added a row" if cells else added)


@router.post("/tables/{table_id}/rows/{row_id}")
def edit_row(visit: CurrentVisit, table_id: str, row_id: str) -> Response:
    with visit.runtime.database.write() as session:
        table = service.table_with_id(session, visit.owner, table_id, hold=True)
        old, added = editing.current_row(session, table, row_id).cells, _add_column(session, visit, table)
        cells = {
            name: typed_in(session, table, name, text, old.get(name))
            for name, text in _fields(visit).items()
            if text != _as_a_form_sends(as_text(old.get(name)))
        }
        if cells:
            editing.edit_row(session, visit.owner, table, row_id, cells)
    return visit.back("Saved the row" if cells else added)


@router.post("/tables/{table_id}/rows/{row_id}/delete")
def delete_row(visit: CurrentVisit, table_id: str, row_id: str) -> Response:
    with visit.runtime.database.write() as session:
        editing.delete_row(
            session, visit.owner, service.table_with_id(session, visit.owner, table_id, hold=True), row_id
        )
    return visit.back("Deleted the row. History keeps it.")


@router.post("/tables/{table_id}/revert")
def revert(visit: CurrentVisit, table_id: str) -> Response:
    wanted = visit.from_form(Revert)
    with visit.runtime.database.write() as session:
        editing.revert(session, visit.owner, service.table_with_id(session, visit.owner, table_id, hold=True), wanted)
    return visit.redirect(table_path(table_id), f"The table is as it was in version {wanted.version}")


@router.post("/tables/{table_id}")
def update(visit: CurrentVisit, table_id: str) -> Response:
    change = visit.from_form(TableUpdate)
    with visit.runtime.database.write() as session:
        table = service.table_with_id(session, visit.owner, table_id, hold=True)
        place = (table.project, table.ref)
        editing.update_table(session, visit.owner, table, change)
    if place != (table.project, table.ref):
        return visit.back(f"The table is now {table.ref} in the project {table.project}")
    return visit.back({None: "Saved", True: "Archived the table", False: "Restored the table"}[change.archived])


@router.post("/tables/{table_id}/purge")
def purge(visit: CurrentVisit, table_id: str) -> Response:
    with visit.runtime.database.write() as session:
        service.purge(session, visit.owner, service.table_with_id(session, visit.owner, table_id, hold=True))
    return visit.redirect("/tables", "Purged the table")


def _outcome(written: Written) -> str:
    counts = {"added": written.inserted, "changed": written.updated, "deleted": written.deleted}
    done = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    return f"Imported the file: {done or 'no rows changed'}"


def _add_column(session: Session, visit: Visit, table: Table) -> str | None:
    """The notice, if the form asked for a column."""
    if name := visit.form.get("new_column", "").strip():
        editing.add_column(session, visit.owner, table, name)
        return f"Added the column {name}"
    if visit.form.get("new_value"):
        raise Invalid("The new column has a value but no name. Give it a name.")
    return None


def _fields(visit: Visit) -> dict[str, str]:
    """Fields are numbered, with the columns' names as JSON, since a browser alters line breaks in a field's name."""
    names = clean(parse_json(visit.form.get("_columns", "[]")))
    if not isinstance(names, list):
        raise Invalid("_columns must be a list of the columns' names.")
    fields = {str(name): visit.form.get(f"{_CELL_FIELD}{index}") for index, name in enumerate(names)}
    if new := visit.form.get("new_column", "").strip():
        fields[new] = visit.form.get("new_value", "")
    return {name: text for name, text in fields.items() if text is not None}


def _as_a_form_sends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
