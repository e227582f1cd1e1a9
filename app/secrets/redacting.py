"""The Inbox kind `secret`. `redact` rewrites every row and file that holds an item's values, in one transaction."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Table, delete, select, update

from app.core.credentials.finding import Credential
from app.core.errors import Conflict
from app.core.home import remove_schema_copies
from app.core.principal import Owner
from app.core.storage.session import Session
from app.entries.models import Entry
from app.files import blobs
from app.files.models import File, FileVersion, Upload
from app.files.rewriting import bytes_of, stored_within
from app.inbox.kinds import InboxKind, Snapshot
from app.inbox.models import InboxItem
from app.inbox.schemas import Resolve
from app.inbox.service import mark_resolved
from app.index.store import put_again
from app.secrets.blanking import TELLING_CHARS, Blanker
from app.secrets.raising import KIND, set_traces, traces_of
from app.secrets.stored_text import keys_of_likely_rows, strings_in, text_columns
from app.secrets.traces import Trace
from app.tables.comparing import compared
from app.tables.held_columns import forget_columns
from app.tables.models import TableVersion

Row = dict[str, Any]
_NAMING = ("ref", "handle", "key", "columns")


def _resolve(session: Session, owner: Owner, item: InboxItem, how: Resolve) -> Snapshot | None:
    if how.resolution == "dismiss":
        return {}
    traces = traces_of(item)
    values = _values_of(session, traces)
    gone = {trace.digest for trace in traces} | {Trace.of(Credential("", value)).digest for value in values}
    _forget(session, owner, item, gone)
    if values:
        _redact(session, Blanker(values))
    remove_schema_copies(session.settings)
    session.has_erased = session.has_purged = True
    return None


SECRET_ITEMS = InboxKind(
    KIND,
    ("redact", "dismiss"),
    _resolve,
    in_batches=False,
    hold=lambda session, subject_id: session.lock(f"secret:{subject_id}"),
)


def _forget(session: Session, owner: Owner, item: InboxItem, digests: set[str]) -> None:
    """Other items about the same values are settled too. No digest stays: a weak password can be guessed by it."""
    for each in session.scalars(select(InboxItem).filter_by(kind=KIND)).all():
        traces = traces_of(each)
        if (left := [trace for trace in traces if trace.digest not in digests]) != traces:
            set_traces(each, left)
            if not left and each.state == "open":
                mark_resolved(session, owner, each, "redact", None)
            elif not left:
                each.undo = None
    item.detail = None
    session.flush()


def _likely_rows(session: Session, starts: Collection[str], *, hold: bool = False) -> Iterator[tuple[Table, Row, Row]]:
    """Each with its key. One at a time, since a row may be megabytes."""
    for table, columns in text_columns():
        for key in session.execute(keys_of_likely_rows(table, columns, starts)).mappings().all():
            statement = select(*columns).filter_by(**key)
            if row := session.execute(statement.with_for_update() if hold else statement).mappings().first():
                yield table, dict(key), dict(row)


def _values_of(session: Session, traces: list[Trace]) -> set[str]:
    missing, values = set(traces), set[str]()
    for *_, row in _likely_rows(session, {trace.start for trace in traces}) if traces else ():
        text = "\0".join(strings_in(list(row.values())))
        for trace in list(missing):
            if value := next(trace.values_in(text), None):
                values.add(value)
                missing.remove(trace)
        if not missing:
            break
    return values


def _redact(session: Session, blanker: Blanker) -> None:
    documents, versions = [], []
    for table, key, row in _likely_rows(session, {value[:TELLING_CHARS] for value in blanker.values}, hold=True):
        blanked = {name: blanker.json(value, naming=name in _NAMING) for name, value in row.items()}
        if not (changes := {name: value for name, value in blanked.items() if value != row[name]}):
            continue
        if table.name == "table_rows" and "cells" in changes:
            changes |= _cells(session, blanker, key["table_id"], row["cells"])
            forget_columns(session)
        elif table.name == "entry_versions" and "content" in changes:
            served = update(Entry).filter_by(id=key["entry_id"], version=key["version"])
            session.execute(served.values(size=len(changes["content"])))
        elif table.name == "file_versions" and "text" in changes:
            versions.append((key["file_id"], key["version"]))
        elif table.name == "mentions":
            # Its key spells the link out, and it is only derived from the text.
            session.execute(delete(table).filter_by(**key))
        elif table.name == "search_documents":
            documents.append(key["key"])
        session.execute(update(table).filter_by(**key).values(changes))
    session.expire_all()
    blobs.collect(session, {_rewrite_bytes(session, blanker, *each) for each in versions})
    for document_key in documents:
        put_again(session, document_key)


def _cells(session: Session, blanker: Blanker, table_id: str, cells: Row) -> Row:
    """Rows whose keys differed must still differ."""
    keys = set(session.scalars(select(TableVersion.key).filter_by(table_id=table_id).distinct()))
    cells = {blanker.text(name, naming=True): blanker.json(cell, naming=name in keys) for name, cell in cells.items()}
    return {"cells": cells, "compared": compared(cells)}


def _rewrite_bytes(session: Session, blanker: Blanker, file_id: str, number: int) -> str:
    """Returns the hash of the bytes that the version had."""
    version = session.get_one(FileVersion, (file_id, number))
    old, data = version.sha256, bytes_of(session, version)
    encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(data[:2], "latin-1")
    text = data.decode(encoding, "replace")
    blanked = blanker.text(text)
    # Changing the length of a text inside a PDF or an archive would damage it.
    if blanked == text or "\0" in text or data.startswith(b"%PDF"):
        raise Conflict(
            f"The secret is also in version {number} of the file {version.name!r} ({file_id}), which is not plain "
            "text, so Orbit cannot rewrite it. Purge that file, then redact what is left. Nothing was changed."
        )
    with stored_within(session, blanked.encode(encoding)) as kept:
        blobs.take_over(session, kept)
        version.sha256, version.size = kept.sha256, kept.size
        session.flush()
        session.execute(update(File).filter_by(id=file_id, version=number).values(sha256=kept.sha256, size=kept.size))
        session.execute(update(Upload).filter_by(file_id=file_id, sha256=old).values(sha256=kept.sha256))
    return old
