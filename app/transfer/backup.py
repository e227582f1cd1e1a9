"""A backup of one moment, taken while the server runs. Tables are found in the metadata, so a new one needs no code."""

import hashlib
from collections.abc import Generator, Iterator
from contextlib import closing
from importlib.metadata import version

from sqlalchemy import JSON, Boolean, LargeBinary, Table, Text, cast, exists, select

from app.core.arguments.jsontext import compact
from app.core.revisions import current_revision
from app.core.runtime import Runtime
from app.core.storage.columns import Base, UtcTime
from app.core.storage.session import Session
from app.files.models import Blob, FileVersion
from app.files.store import BlobMissing, store_of
from app.transfer import archive
from app.transfer.archive import Kind, Manifest, TableListing
from app.transfer.revocations import log_revocations
from app.transfer.zipping import Chunks, Member, zipped

_KINDS: dict[type, Kind] = {JSON: "json", UtcTime: "time", LargeBinary: "bytes", Boolean: "boolean"}
# A row can hold two million characters.
_ROWS_AT_ONCE = 100


def backup(runtime: Runtime) -> Chunks:
    store_of(runtime).check()
    log_revocations.function(runtime)
    digest, held = hashlib.sha256(), b""
    placeholder = archive.MARK + b"0" * archive.DIGEST_CHARS
    with closing(zipped(runtime, _members(runtime), placeholder)) as chunks:
        for chunk in chunks:
            # The last bytes so far are held back, since at the end they are the place of the digest.
            unsent = held + chunk
            sent, held = unsent[: -archive.DIGEST_CHARS], unsent[-archive.DIGEST_CHARS :]
            digest.update(sent)
            yield sent
    yield digest.hexdigest().encode()


def _members(runtime: Runtime) -> Generator[Member, None, None]:
    with runtime.database.read(snapshot=True) as session:
        manifest = Manifest(
            orbit_version=version("orbit"),
            revision=current_revision(session.connection()) or "",
            database=runtime.database.name,
            created_at=session.now,
            home=str(runtime.settings.home.resolve()),
        )
        for table in Base.metadata.sorted_tables:
            if not table.info.get("derived"):
                listing = manifest.tables[table.name] = TableListing(columns=_kinds(table))
                with closing(_lines(session, table, listing)) as lines:
                    yield Member(archive.table_member(table.name), lines, session.now)
        in_use = exists().where(FileVersion.sha256 == Blob.sha256)
        blobs = session.execute(select(Blob.sha256, Blob.key).where(in_use)).all()
    for sha256, key in blobs:
        try:
            chunks = _checked(store_of(runtime).read(key), sha256, manifest)
        except BlobMissing:
            # One lost file must not stand in the way of saving everything else.
            manifest.lost_blobs.append(sha256)
        else:
            manifest.blobs += 1
            yield Member(archive.BLOBS + key, chunks, manifest.created_at, compress=False)
    yield Member(archive.MANIFEST, [manifest.model_dump_json(indent=1).encode()], manifest.created_at)


def _kinds(table: Table) -> dict[str, Kind]:
    return {
        column.name: next((kind for type_, kind in _KINDS.items() if isinstance(column.type, type_)), "plain")
        for column in table.columns
    }


def _lines(session: Session, table: Table, listing: TableListing) -> Chunks:
    columns = [cast(table.c[name], Text) if kind == "json" else table.c[name] for name, kind in listing.columns.items()]
    writers = [archive.WRITERS.get(kind) for kind in listing.columns.values()]
    with session.connection().execute(select(*columns).execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
        for row in rows:
            listing.rows += 1
            yield f"{compact(archive.converted(row, writers))}\n".encode()


def _checked(chunks: Iterator[bytes], sha256: str, manifest: Manifest) -> Iterator[bytes]:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
        yield chunk
    if digest.hexdigest() != sha256:
        manifest.lost_blobs.append(sha256)
