"""A table as `orbit_get` gives it: Markdown."""

from collections.abc import Iterable
from contextlib import closing
from typing import Any

from app.core.arguments.fields import MAX_CONTENT_CHARS
from app.core.principal import find_visible
from app.core.storage.session import Session
from app.entries.sources import Readable, Source
from app.runs.acting import Actor
from app.tables.comparing import as_text
from app.tables.models import Table
from app.tables.reading import Snapshot, every_row, version_of
from app.tables.service import refuse_if_archived


def read_table(session: Session, actor: Actor, table_id: str, version: int | None) -> Readable | None:
    table = find_visible(session, actor.by, Table, table_id)
    if table is None or not table.version:
        return None
    refuse_if_archived(table)
    written = version_of(session, table, table.version if version is None else version)
    columns, note = written.columns, None
    lines, size = [_line(columns), _line("---" for _ in columns)], 0
    with closing(every_row(session, Snapshot(table, written.version, written.key, columns, written.row_count))) as rows:
        for row in rows:
            line = _line(map(row.get, columns))
            if (size := size + len(line)) > MAX_CONTENT_CHARS:
                note = f"These are the first {len(lines) - 2:,} of {written.row_count:,} rows. orbit_table_get has all."
                break
            lines.append(line)
    return Readable(
        id=table.id,
        kind="table",
        title=table.title,
        content="\n".join(lines),
        version=written.version,
        latest_version=table.version,
        trust="exploratory",
        ref=table.ref,
        project=table.project,
        author=written.author,
        created_at=written.created_at,
        run_key=written.run_key,
        note=note,
    )


def _line(values: Iterable[Any]) -> str:
    cells = ("<br>".join(as_text(value).replace("|", "\\|").splitlines()) for value in values)
    return f"| {' | '.join(cells)} |"


TABLE_READER = Source("table", "tbl", read_table, Table)
