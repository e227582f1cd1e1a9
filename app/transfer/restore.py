"""Loading a backup. The schema, the rows and the upgrade to today's schema are one transaction."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import REGCLASS

from app.access.models import Key
from app.core.errors import Invalid
from app.core.home import hold_home
from app.core.revisions import known_revisions, run_migrations
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.core.storage.columns import UtcTime
from app.core.storage.models import FeedItem
from app.core.storage.planning import refresh_statistics
from app.core.storage.session import Session, lock_number
from app.core.storage.state import set_time
from app.files.store import CHUNK_BYTES, Store, store_of
from app.index.service import rebuild
from app.notifications.models import Notice
from app.transfer import archive, vacancy
from app.transfer.archive import Archive, Kind, Manifest, TableListing
from app.transfer.encryption import BackupKey
from app.transfer.revocations import log_revocations, revoke_again

# The rest go as they are: both drivers fit text to a JSON column by themselves.
_TYPES: dict[Kind, Any] = {"time": UtcTime, "bytes": sa.LargeBinary, "boolean": sa.Boolean}
_MAY_HAVE_BEEN_SENT = "It came from a backup, and the earlier server may have sent it."
_BATCH_BYTES = 4 * 1024**2
_BLOB_MEMBER = re.compile(rf"{archive.BLOBS}([0-9a-f]{{2}}/[0-9a-f]{{64}}\.[0-9a-f]+)")


class Restored(Manifest):
    # The names of the keys that were revoked after the backup. None if there is no record of that here.
    revoked_since: list[str] | None
    working_keys: list[str]
    withheld_notices: int


def restore(settings: Settings, path: Path, key: BackupKey | None = None) -> Restored:
    nearest = next(each for each in (settings.home, *settings.home.parents) if each.exists())
    with archive.verified(path, key, nearest) as backup:
        if backup.manifest.revision not in known_revisions():
            raise archive.from_a_newer_orbit()
        with hold_home(settings):
            vacancy.check_no_server(settings)
            with closing(Runtime(settings)) as runtime:
                with runtime.database.write() as session:
                    _load(session, store_of(runtime), backup)
                    restored = _catch_up(session, backup.manifest)
                log_revocations.function(runtime)
        return restored


def _catch_up(session: Session, manifest: Manifest) -> Restored:
    """Life went on after the backup: access was taken away, single-use codes were used, and notices were sent."""
    for table in ("sign_in_links", "oauth_requests"):
        session.execute(sa.table(table).delete())
    session.execute(
        sa.update(Key).where(Key.run_key.is_not(None), Key.revoked_at.is_(None)).values(revoked_at=session.now)
    )
    withheld = {"state": "withheld", "sending_until": None, "last_error": _MAY_HAVE_BEEN_SENT}
    notices = session.connection().execute(sa.update(Notice).filter_by(state="pending").values(withheld)).rowcount
    set_time(session, archive.RESTORED_AT, session.now)
    homes = {session.settings.home, Path(manifest.home or "~/.orbit").expanduser()}
    return Restored(
        **dict(manifest),
        revoked_since=revoke_again(session, homes),
        working_keys=list(session.scalars(sa.select(Key.name).filter_by(revoked_at=None).order_by(Key.id))),
        withheld_notices=notices,
    )


def _load(session: Session, store: Store, backup: Archive) -> None:
    if session.is_postgres:
        session.execute(sa.select(sa.func.pg_advisory_xact_lock(lock_number("migrate"))))
    vacancy.clear_if_unused(session)
    store.check()
    run_migrations(session.connection(), backup.manifest.revision)
    for name, listing in backup.manifest.tables.items():
        with backup.members.open(archive.table_member(name)) as lines:
            _load_table(session, name, listing, lines)
    run_migrations(session.connection(), "head")
    if backup.manifest.database != session.connection().dialect.name:
        session.execute(sa.update(FeedItem).values(position=FeedItem.id if session.is_postgres else None))
    refresh_statistics(session.connection())
    rebuild(session)
    _load_blobs(store, backup)


def _load_table(session: Session, name: str, listing: TableListing, lines: IO[bytes]) -> None:
    table = sa.table(name, *(sa.column(column, _TYPES.get(kind)) for column, kind in listing.columns.items()))
    for batch in _batches(listing, lines):
        session.connection().execute(table.insert(), batch)
    if session.is_postgres:
        for column in table.columns:
            if sequence := session.scalar(sa.select(sa.func.pg_get_serial_sequence(f'"{name}"', column.name))):
                session.execute(sa.select(sa.func.setval(sa.literal(sequence).cast(REGCLASS), sa.func.max(column))))


def _batches(listing: TableListing, lines: IO[bytes]) -> Iterator[list[dict[str, Any]]]:
    readers = [archive.READERS.get(kind) for kind in listing.columns.values()]
    while batch := lines.readlines(_BATCH_BYTES):
        rows = (archive.converted(json.loads(line), readers) for line in batch)
        yield [dict(zip(listing.columns, row, strict=True)) for row in rows]


def _load_blobs(store: Store, backup: Archive) -> None:
    for name in backup.members.namelist():
        if not name.startswith(archive.BLOBS):
            continue
        if not (key := _BLOB_MEMBER.fullmatch(name)):
            raise Invalid(f"The backup is damaged: {name[:200]!r} is not a blob's name.")
        with backup.members.open(name) as file, store.spool() as spool:
            while chunk := file.read(CHUNK_BYTES):
                spool.write(chunk)
            # Bytes that were already bad when they were backed up must not replace a good copy in the store.
            if spool.sha256 in name:
                store.put(key[1], spool)
