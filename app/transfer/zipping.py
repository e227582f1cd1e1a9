"""A zip file that is sent while it is written."""

import io
import zipfile
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from fastapi.concurrency import run_in_threadpool
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from app.core.runtime import Runtime
from app.files.blobs import erasing_paused
from app.files.naming import disposition
from app.transfer.reading_ahead import Releasable

Chunks = Generator[bytes, None, None]

_SENT_AT_ONCE = 256 * 1024
_ZIP_YEARS = range(1980, 2108)


@dataclass(frozen=True)
class Member:
    name: str
    chunks: Iterable[bytes]
    modified_at: datetime
    # Files are mostly compressed already.
    compress: bool = True
    comment: bytes = b""


class _Outlet(io.RawIOBase):
    """Cannot seek, so `zipfile` writes each member's size after it."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def take(self) -> bytes:
        taken, self.waiting = bytes(self.waiting), bytearray()
        return taken


def zipped(runtime: Runtime, members: Generator[Member, None, None], comment: bytes = b"") -> Chunks:
    """No blob is erased while `members` runs. Times are stored as UTC, and the last chunk ends with the comment."""
    outlet = _Outlet()
    with erasing_paused(runtime) as renew, closing(members), zipfile.ZipFile(outlet, "w") as archive:
        archive.comment = comment
        for member in members:
            info = zipfile.ZipInfo(member.name)
            info.comment = member.comment
            if member.modified_at.year in _ZIP_YEARS:
                info.date_time = member.modified_at.utctimetuple()[:6]
            info.compress_type = zipfile.ZIP_DEFLATED if member.compress else zipfile.ZIP_STORED
            with archive.open(info, "w", force_zip64=True) as file:
                for chunk in member.chunks:
                    file.write(chunk)
                    if len(outlet.waiting) >= _SENT_AT_ONCE:
                        renew()
                        yield outlet.take()
    yield outlet.take()


class ZipResponse(StreamingResponse):
    """Ends its generator, and so the transaction inside it, also when the client leaves."""

    def __init__(self, runtime: Runtime, chunks: Chunks, name: str) -> None:
        self._chunks = Releasable(runtime, chunks)
        # Until the first chunk has been made, a failure can still be answered with its status.
        try:
            started = chain([next(self._chunks)], self._chunks)
        except BaseException:
            self._chunks.close()
            raise
        headers = {"Content-Disposition": disposition(name), "Cache-Control": "no-store"}
        super().__init__(started, headers=headers, media_type="application/zip")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await run_in_threadpool(self._chunks.close)
