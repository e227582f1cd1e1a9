"""Importing a file into a table, and exporting a table as a download."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO
from urllib.parse import quote

from starlette.responses import StreamingResponse

from app.core.principal import Owner
from app.core.runtime import Runtime
from app.runs.acting import owner_in
from app.tables.overwrites import require_consent
from app.tables.reading import every_row, snapshot
from app.tables.schemas import TableExport, TableImport, Written
from app.tables.service import find_table, owners_project, owners_table, table_with_id
from app.tables.sheets.reader import read_file
from app.tables.sheets.writers import FORMATS
from app.tables.writing import write

_CHUNK_BYTES = 256 * 1024


def import_file(
    runtime: Runtime, owner: Owner, ref: str, data: bytes, options: TableImport, *, always_ask: bool = False
) -> Written:
    """`replace` and `delete` say outright that stored rows go, so only `always_ask` has them confirmed."""
    with runtime.database.read() as session:
        table = find_table(session, owners_project(session, owner, options.project), ref)
    batch = read_file(data, options, options.key or (table.key if table else None))
    batch.check()
    with runtime.database.write() as session:
        written = write(session, owner_in(session, owner, options.project), ref, batch, options)
        if always_ask or options.confirm or options.mode not in ("replace", "delete"):
            require_consent(session, table_with_id(session, owner, written.id), options.confirm)
        return written


def export_file(runtime: Runtime, owner: Owner, ref: str, options: TableExport) -> StreamingResponse:
    """By way of a scratch file, so that a slow download holds no connection and a refusal comes before any of it."""
    form = FORMATS[options.format]
    with ExitStack() as unless_sent, runtime.database.read(snapshot=True) as session:
        shown = snapshot(session, owners_table(session, owner, options.project, ref), options.version)
        file = unless_sent.enter_context(tempfile.SpooledTemporaryFile(_CHUNK_BYTES))
        form.write(file, shown.columns, every_row(session, shown))
        unless_sent.pop_all()
    name = quote(f"{ref}{'' if options.version is None else f'-v{options.version}'}.{options.format}")
    headers = {
        "Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}",
        "Content-Length": str(file.seek(0, 2)),
        "X-Content-Type-Options": "nosniff",
    }
    return StreamingResponse(_chunks(file), headers=headers, media_type=form.media_type)


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk
