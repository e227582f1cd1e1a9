"""The format of a backup, which `docs/guides/backup.md` describes. Later releases must read every version of it."""

import base64
import hashlib
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, ValidationError

from app.core.errors import Invalid
from app.transfer.encryption import BackupKey, is_encrypted

FORMAT = 1
MANIFEST = "manifest.json"
BLOBS = "blobs/"
# The zip's comment, and so the end of the file: this mark, then the SHA-256 of every byte up to and including it.
MARK = b"orbit-backup sha256:"
DIGEST_CHARS = 64
# In the state of a workspace that came from a backup.
RESTORED_AT = "restored_at"

Kind = Literal["plain", "boolean", "json", "time", "bytes"]

# A `json` value is its text, which keeps the order of keys, and a JSON null apart from no value.
WRITERS: dict[Kind, Callable[[Any], Any]] = {
    "time": datetime.isoformat,
    "bytes": lambda data: base64.b64encode(data).decode(),
}
READERS: dict[Kind, Callable[[Any], Any]] = {"time": datetime.fromisoformat, "bytes": base64.b64decode}

_READ_AT_ONCE = 1024**2


class TableListing(BaseModel):
    columns: dict[str, Kind]
    rows: int = 0


class _Versioned(BaseModel):
    format: int = FORMAT


class Manifest(_Versioned):
    orbit_version: str
    # The Alembic revision that the tables are in.
    revision: str
    database: str
    created_at: datetime
    # Where a restore looks for what was revoked since.
    home: str | None = None
    # In an order in which they can be loaded.
    tables: dict[str, TableListing] = {}
    blobs: int = 0
    # Hashes whose bytes were missing from the store, or had changed in it.
    lost_blobs: list[str] = []

    @property
    def summary(self) -> str:
        rows = {name: listing.rows for name, listing in self.tables.items()}
        counts = ", ".join(f"{name}: {rows.get(name, 0):,}" for name in ("entries", "tables", "files", "runs"))
        return f"the workspace ({counts})"

    @property
    def loss(self) -> str | None:
        if not self.lost_blobs:
            return None
        return (
            f"The backup lacks {len(self.lost_blobs):,} of the files' contents, which were missing or damaged in the "
            "file store. All else is in it. Their hashes are under lost_blobs in its manifest.json."
        )


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    members: zipfile.ZipFile

    @property
    def key_ids(self) -> set[str]:
        """Keys outlive a restore and are never deleted, so two backups of one workspace have some in common."""
        place = list(self.manifest.tables["keys"].columns).index("id")
        with self.members.open(table_member("keys")) as lines:
            return {json.loads(line)[place] for line in lines}


def table_member(name: str) -> str:
    return f"tables/{name}.jsonl"


def converted(row: Iterable[Any], converters: list[Callable[[Any], Any] | None]) -> list[Any]:
    pairs = zip(row, converters, strict=True)
    return [convert(value) if convert and value is not None else value for value, convert in pairs]


@contextmanager
def verified(path: Path, key: BackupKey | None = None, scratch: Path | None = None) -> Iterator[Archive]:
    """The archive, once every byte of it has been checked. An encrypted one is opened in the folder `scratch`."""
    with _plain(path, key, scratch) as file:
        _check_digest(file, path)
        with zipfile.ZipFile(file) as members:
            described = members.read(MANIFEST)
            try:
                if _Versioned.model_validate_json(described).format > FORMAT:
                    raise from_a_newer_orbit()
                manifest = Manifest.model_validate_json(described)
            except ValidationError:
                raise Invalid(f"{path} is damaged: its manifest cannot be read. Nothing was changed.") from None
            yield Archive(manifest, members)


def is_marked(path: Path) -> bool:
    """Whether the file ends as a backup does. It may still be damaged."""
    with path.open("rb") as file:
        return _has_mark(file)


def from_a_newer_orbit() -> Invalid:
    return Invalid("This backup was made by a newer version of Orbit. Upgrade Orbit to restore it.")


@contextmanager
def _plain(path: Path, key: BackupKey | None, scratch: Path | None) -> Iterator[IO[bytes]]:
    if not is_encrypted(path):
        with path.open("rb") as file:
            yield file
        return
    if key is None:
        raise Invalid(f"{path} is encrypted. Name its key with --key-file.")
    # A zip file is read from its end, and age only from its start. This file has no name, so no crash leaves it.
    with tempfile.TemporaryFile(dir=scratch) as decrypted:
        key.decrypt(path, decrypted)
        yield decrypted


def _has_mark(file: IO[bytes]) -> bool:
    file.seek(max(file.seek(0, 2) - DIGEST_CHARS - len(MARK), 0))
    return file.read(len(MARK)) == MARK


def _check_digest(file: IO[bytes], path: Path) -> None:
    if not _has_mark(file):
        raise Invalid(f"{path} is not a whole Orbit backup: it is cut short, damaged or another kind of file.")
    covered, expected, digest = file.tell(), file.read(), hashlib.sha256()
    file.seek(0)
    for start in range(0, covered, _READ_AT_ONCE):
        digest.update(file.read(min(_READ_AT_ONCE, covered - start)))
    if digest.hexdigest().encode() != expected:
        raise Invalid(f"{path} is damaged: it does not match its checksum. Use another copy.")
