"""Where bytes are kept: a folder, or S3. Bytes arrive in a spool on this machine, since their hash is their name."""

import hashlib
import logging
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO

from obstore.exceptions import BaseError, PermissionDeniedError
from obstore.store import LocalStore, S3Store

from app.core.errors import NotFound, Unavailable
from app.core.runtime import Runtime
from app.core.settings import Settings
from orbit_client.private_files import sync, sync_folder

log = logging.getLogger(__name__)

CHUNK_BYTES = 1024**2
_INCOMING = "incoming"
_STALE_SPOOL_SECONDS = 3600
_PARTS_AT_ONCE = 3
_PROBE = "probe"
# At the pace of whoever asked Orbit for it.
_WHOLE_DOWNLOAD = timedelta(days=1)


class BlobMissing(NotFound):
    code = "content_missing"


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.size, self._hash = file, 0, hashlib.sha256()

    def write(self, data: bytes | bytearray) -> None:
        with _failures():
            self.file.write(data)
        self._hash.update(data)
        self.size += len(data)

    @property
    def sha256(self) -> str:
        return self._hash.hexdigest()


@contextmanager
def _failures() -> Iterator[None]:
    try:
        yield
    except (BaseError, OSError) as error:
        log.warning("The file store is unavailable: %s", str(error).partition("\n")[0])
        raise Unavailable(_cause_of(error), retry_after=5) from error


def _cause_of(error: Exception) -> str:
    if "NoSuchBucket" in str(error):
        return "The file store is unavailable: the bucket in ORBIT_BLOB_URL does not exist."
    if isinstance(error, PermissionDeniedError):
        return (
            "The file store is unavailable: it refuses Orbit's credentials. "
            "On S3 they need s3:GetObject, s3:PutObject and s3:DeleteObject."
        )
    return "The file store is unavailable or full. Try again shortly."


class Store:
    _objects: LocalStore | S3Store

    def check(self) -> None:
        """Fail now, rather than after a long upload."""
        with _failures():
            self._probe()

    @contextmanager
    def spool(self) -> Iterator[Spool]:
        with _failures():
            file = self._scratch_file()
        try:
            yield Spool(file)
        finally:
            # Closing writes out the buffer, which fails again on a full disk.
            with suppress(OSError):
                file.close()
            if isinstance(file.name, str):
                Path(file.name).unlink(missing_ok=True)

    def put(self, key: str, spool: Spool) -> None:
        """When this returns, the bytes would survive a power cut."""
        with _failures():
            spool.file.flush()
            self._put(key, spool.file)

    def read(self, key: str, span: tuple[int, int] | None = None) -> Iterator[bytes]:
        """A failure to find the bytes is raised by this call, before any of them is asked for."""
        with _failures():
            try:
                found = self._objects.get(key, options={"range": span} if span else None)
            except (FileNotFoundError, PermissionDeniedError) as error:
                if not self._means_no_such_key(error):
                    raise
                log.error("The file store has no %s.", key)
                raise BlobMissing(
                    "This file's bytes are not in the file store. Check ORBIT_BLOB_URL, or upload the file again."
                ) from None

        def chunks() -> Iterator[bytes]:
            with _failures():
                yield from map(bytes, found.stream(CHUNK_BYTES))

        return chunks()

    def erase(self, key: str) -> None:
        with _failures():
            self._erase(key)

    def clear_stale_spools(self) -> None:
        """Remove what a crash left in the middle of an upload."""

    def _probe(self) -> None:
        with suppress(FileNotFoundError):
            self._objects.head(_PROBE)

    def _erase(self, key: str) -> None:
        with suppress(FileNotFoundError):
            self._objects.delete(key)

    def _means_no_such_key(self, error: Exception) -> bool:
        return isinstance(error, FileNotFoundError)

    def _scratch_file(self) -> IO[bytes]:
        raise NotImplementedError

    def _put(self, key: str, file: IO[bytes]) -> None:
        raise NotImplementedError


class Folder(Store):
    """obstore syncs nothing, so a spool is synced, renamed into place, and then its folders are synced."""

    def __init__(self, root: Path) -> None:
        self._root = root
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._objects = LocalStore(root)
        sync_folder(root.parent)

    def clear_stale_spools(self) -> None:
        for path in (self._root / _INCOMING).glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > _STALE_SPOOL_SECONDS:
                    path.unlink()

    def _scratch_file(self) -> IO[bytes]:
        (self._root / _INCOMING).mkdir(mode=0o700, exist_ok=True)
        return tempfile.NamedTemporaryFile(dir=self._root / _INCOMING, delete=False)

    def _put(self, key: str, file: IO[bytes]) -> None:
        sync(file.fileno())
        file.close()
        (self._root / key).parent.mkdir(mode=0o700, exist_ok=True)
        self._objects.rename(f"{_INCOMING}/{Path(file.name).name}", key)
        for folder in Path(key).parents:
            sync_folder(self._root / folder)


class Bucket(Store):
    """Credentials, region and endpoint come from the usual `AWS_*` variables."""

    def __init__(self, url: str, scratch: Path) -> None:
        self._scratch = scratch
        self._quick = _s3(url, silence=timedelta(seconds=4), retrying=timedelta(seconds=5))
        # A download that breaks off is resumed, at however late a point.
        self._objects = _s3(url, silence=timedelta(seconds=4), retrying=_WHOLE_DOWNLOAD)
        # The wait for an answer includes sending the request, and a part takes long on a slow line. A retry has the
        # first attempt's signature, which S3 takes for 15 minutes.
        self._patient = _s3(url, silence=timedelta(minutes=2), retrying=timedelta(minutes=10))

    def _probe(self) -> None:
        """Not a HEAD, whose answer has no body to say whether the key or the bucket is missing."""
        try:
            with self._unless_no_such_key():
                self._quick.get(_PROBE).bytes()
        except PermissionDeniedError:
            # Without s3:ListBucket, a key that is missing is refused too. One that exists shows which it was.
            self._quick.put(_PROBE, b"")
            self._quick.get(_PROBE).bytes()

    def _erase(self, key: str) -> None:
        with self._unless_no_such_key():
            self._quick.delete(key)

    def _means_no_such_key(self, error: Exception) -> bool:
        if isinstance(error, PermissionDeniedError):
            self._probe()
            return True
        # obstore raises FileNotFoundError for any 404, such as a missing bucket's or a proxy's.
        return "NoSuchKey" in str(error)

    @contextmanager
    def _unless_no_such_key(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError as error:
            if not self._means_no_such_key(error):
                raise

    def _scratch_file(self) -> IO[bytes]:
        # Not the system's folder for such files, which is often in memory.
        return tempfile.TemporaryFile(dir=self._scratch)

    def _put(self, key: str, file: IO[bytes]) -> None:
        file.seek(0)
        self._patient.put(key, file, max_concurrency=_PARTS_AT_ONCE)


def _s3(url: str, silence: timedelta, retrying: timedelta) -> S3Store:
    """`retrying` counts from a request's first attempt, not from its failure."""
    return S3Store.from_url(
        url,
        # Some stores lack that call, and a 404 to it says nothing of the key.
        disable_bulk_delete=True,
        client_options={
            # Only an endpoint that was set to http:// is affected.
            "allow_http": True,
            "connect_timeout": timedelta(seconds=2),
            "read_timeout": silence,
            "timeout": _WHOLE_DOWNLOAD,
        },
        retry_config={"max_retries": 3, "retry_timeout": retrying},
    )


def open_store(settings: Settings) -> Store:
    url, home = settings.blob_url, settings.home
    with _failures():
        if not url:
            return Folder(home / "blobs")
        if url.startswith("s3://"):
            return Bucket(url, home)
        if (folder := Path(url.removeprefix("file://")).expanduser()).is_absolute():
            return Folder(folder)
    raise Unavailable("ORBIT_BLOB_URL must look like s3://bucket/prefix, or be the full path of a folder.")


def _open(runtime: Runtime) -> Store:
    return open_store(runtime.settings)


def store_of(runtime: Runtime) -> Store:
    return runtime.component(_open)
