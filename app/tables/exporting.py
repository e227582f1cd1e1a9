"""Exporting a table as a download."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from typing import IO
from urllib.parse import quote

from starlette.responses import StreamingResponse

from app.core.principal import Owner
from app.core.runtime import Runtime
from app.tables.reading import every_row, snapshot
from app.tables.schemas import TableExport
from app.tables.service import owners_table
from app.tables.sheets.writers import FORMATS

_CHUNK_BYTES = 256 * 1024


def export_file(runtime: Runtime, owner: Owner, ref: str, options: TableExport) -> StreamingResponse:
    """By way of a scratch file, so that a slow download holds no connection and a refusal comes before any of it."""
    form = FORMATS[options.format]
    with ExitStack() as unless_sent, runtime.database.read(snapshot=True) as session:
        shown = snapshot(session, owners_table(session, owner, options.project, ref), options.version)
        file = unless_sent.enter_context(tempfile.SpooledTemporaryFile(_CHUNK_BYTES))
        form.write(file, shown.columns, every_row(session, shown))
        unless_sent.pop_all()
    version = "" if options.version is None else f"-v{options.version}"
    name = quote(f"{ref}{version}{'-archived' if shown.table.archived_at else ''}.{options.format}")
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
