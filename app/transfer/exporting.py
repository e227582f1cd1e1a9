"""The vault as plain files: Markdown, CSV and the files themselves, each at its current version."""

import hashlib
import io
import json
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from itertools import count, islice
from pathlib import PurePosixPath
from typing import Any

from sqlalchemy import Select, select

from app.asks.models import Ask
from app.asks.service import owners_ask
from app.citations.footing import sources_of
from app.citations.marks import outdated
from app.core.principal import ORBIT, Principal
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.decisions.models import Decision
from app.entries.attachments import attachments_of
from app.entries.models import Entry
from app.entries.versions import get_version
from app.files.models import Blob, File
from app.files.store import BlobMissing, Store, store_of
from app.projects.service import GENERAL, get_project
from app.runs.acting import Actor
from app.tables.models import Table
from app.tables.reading import every_row, snapshot
from app.tables.sheets.writers import FORMATS
from app.tasks.graph import blockers_of
from app.tasks.indexing import text_of
from app.tasks.models import Task
from app.transfer import layout
from app.transfer.notes import write_note
from app.transfer.zipping import Chunks, Member, zipped

_LONGEST_ENDING = 12
_ROWS_AT_ONCE = 500
_DAMAGED = b"This file's bytes have changed in the file store. Take it from a backup, or upload it again."


class _Paths:
    """Paths that are safe, and different from one another, on every file system."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._last_number: dict[str, int] = {}

    def new(self, project: str | None, kind: str, stem: str, ending: str, *, current: bool) -> str:
        state = [] if current else [layout.ARCHIVED]
        start = "/".join([layout.safe_name(project or layout.WORKSPACE), *state, kind, layout.safe_name(stem)])
        ending = layout.UNSAFE.sub("_", ending)
        for number in count(self._last_number.get(start + ending, 0) + 1):
            path = f"{start}{f' ({number})' if number > 1 else ''}{ending}"
            if path.casefold() not in self._taken:
                break
        self._taken.add(path.casefold())
        self._last_number[start + ending] = number
        return path


def export(runtime: Runtime, by: Principal, project: str | None) -> Chunks:
    return zipped(runtime, _members(runtime, by, project))


def _members(runtime: Runtime, by: Principal, project: str | None) -> Generator[Member, None, None]:
    paths, store = _Paths(), store_of(runtime)
    with runtime.database.read(snapshot=True) as session:
        slug = get_project(session, by, project).slug if project else None

        def chosen(model: Any) -> Select[Any]:
            """Oldest first, so that a name stays with the same thing from one export to the next."""
            everything = select(model).order_by(model.id)
            return everything.where(model.project == slug) if slug else everything

        files = session.execute(chosen(File).add_columns(Blob.key).join(Blob, Blob.sha256 == File.sha256)).all()
        if files:
            store.check()
        yield from (_entry(session, paths, entry) for entry in session.scalars(chosen(Entry)).all())
        yield from (_decision(session, paths, decision) for decision in session.scalars(chosen(Decision)).all())
        yield from (_task(session, paths, task) for task in session.scalars(chosen(Task)).all())
        yield from _asks(session, paths, session.scalars(chosen(Ask)).all())
        for table in session.scalars(chosen(Table).where(Table.version > 0)).all():
            yield _table(session, paths, table)
    for file, key in files:
        yield from _file(store, paths, file, key)


def _file(store: Store, paths: _Paths, file: File, key: str) -> Iterator[Member]:
    """Damage shows only once the bytes have been sent, so the note about it follows them."""
    ending = PurePosixPath(file.name).suffix
    ending = ending if len(ending) <= _LONGEST_ENDING else ""
    path = paths.new(file.project, "files", file.name.removesuffix(ending), ending, current=not file.archived_at)
    digest = hashlib.sha256()

    def hashed(chunk: bytes) -> bytes:
        digest.update(chunk)
        return chunk

    try:
        yield Member(path, map(hashed, store.read(key)), file.updated_at, compress=False)
        problem = None if digest.hexdigest() == file.sha256 else _DAMAGED
    except BlobMissing as missing:
        problem = missing.detail.encode()
    if problem:
        yield Member(path + layout.MISSING, [problem], file.updated_at, comment=layout.MISSING_COMMENT)


def _entry(session: Session, paths: _Paths, entry: Entry) -> Member:
    version = get_version(session, entry)
    properties = {name: getattr(entry, name) for name in ("title", "tags", "id", "ref", "kind", "trust", "author")} | {
        "project": entry.project,
        "version": entry.version,
        "status": entry.status,
        "created": entry.created_at.isoformat(),
        "updated": entry.updated_at.isoformat(),
        "workspace_wide": entry.workspace_wide,
        "superseded_by": entry.superseded_by,
        "expires": entry.expires_at and entry.expires_at.isoformat(),
        "reasoning": version.reasoning,
        "attachments": [f"{each.kind} {each.project}/{each.ref}" for each in attachments_of(session, entry.id)],
        **_footing(session, entry.id, entry.version),
    }
    path = paths.new(entry.project, "entries", entry.title, ".md", current=entry.status == "active")
    return Member(path, [write_note(properties, version.content).encode()], entry.updated_at)


def _decision(session: Session, paths: _Paths, decision: Decision) -> Member:
    status = decision.status_at(session.now)
    properties = {name: getattr(decision, name) for name in ("id", "scope", "source", "author", "version")} | {
        "project": decision.project,
        "status": status,
        "created": decision.created_at.isoformat(),
        "expires": decision.expires_at and decision.expires_at.isoformat(),
        "rationale": decision.rationale,
        **_footing(session, decision.id, decision.version),
    }
    stem = " ".join(decision.text.split())[:80]
    path = paths.new(decision.project, "decisions", stem, ".md", current=status in ("open", "proposed"))
    return Member(path, [write_note(properties, decision.text).encode()], decision.updated_at)


def _footing(session: Session, item_id: str, version: int) -> dict[str, Any]:
    reader = Actor("", GENERAL, ORBIT)
    mark = outdated(session, reader, [item_id]).get(item_id)
    sources = [each.id or each.url for each in sources_of(session, reader, item_id, version)]
    return {"sources": sources, "outdated": mark and mark.model_dump(exclude_none=True)}


def _task(session: Session, paths: _Paths, task: Task) -> Member:
    stored = ("title", "id", "ref", "project", "status", "assignee", "priority", "created_by", "repeat", "entry_id")
    times = {"due": task.due, "not_before": task.not_before, "created": task.created_at, "finished": task.finished_at}
    properties = {name: getattr(task, name) for name in stored} | {
        "parent": task.parent_id,
        "blocked_by": [each.id for each in blockers_of(session, task)],
        **{name: time and time.isoformat() for name, time in times.items()},
    }
    path = paths.new(task.project, "tasks", task.title, ".md", current=not task.finished)
    return Member(path, [write_note(properties, text_of(session, task)).encode()], task.updated_at)


def _asks(session: Session, paths: _Paths, asks: Sequence[Ask]) -> Iterator[Member]:
    """As JSON, which an import of the export passes over: an old question is no note."""
    by_project = defaultdict(list)
    for ask in asks:
        by_project[ask.project].append(ask)
    for project, own in by_project.items():
        views = [owners_ask(session, ask).model_dump(mode="json") for ask in own]
        content = json.dumps(views, ensure_ascii=False, indent=2).encode()
        changed_at = max(ask.ended_at or ask.created_at for ask in own)
        yield Member(paths.new(project, "asks", "asks", ".json", current=True), [content], changed_at)


def _table(session: Session, paths: _Paths, table: Table) -> Member:
    """A few rows at a time and with no temporary file, since the disk may be full."""

    def csv(rows: list[Any]) -> bytes:
        FORMATS["csv"].write(file := io.BytesIO(), table.columns, rows)
        return file.getvalue()

    def chunks() -> Iterator[bytes]:
        yield (header := csv([]))
        rows = iter(every_row(session, snapshot(session, table)))
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield csv(some).removeprefix(header)

    path = paths.new(table.project, "tables", table.ref, ".csv", current=not table.archived_at)
    return Member(path, chunks(), table.updated_at)
