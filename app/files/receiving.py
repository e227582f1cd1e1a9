"""Taking a request's body into a spool, a megabyte at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from app.core.errors import Invalid, TooLarge
from app.core.principal import Owner
from app.core.runtime import Runtime
from app.core.storage.session import Session
from app.files import blobs
from app.files.filing import add_file
from app.files.picking import add_picked_file
from app.files.schemas import FileCreate, Placement, Stored
from app.files.store import CHUNK_BYTES, Spool, store_of
from app.runs.acting import owner_in

T = TypeVar("T")

_SILENCE_SECONDS = 120


def over_the_limit(runtime: Runtime) -> TooLarge:
    limit = runtime.settings.max_upload_bytes
    return TooLarge(
        f"The file's size is over the limit of {limit:,} bytes ({limit / 1024**2:,.0f} MiB). "
        "The owner can raise ORBIT_MAX_UPLOAD_BYTES."
    )


@asynccontextmanager
async def received(runtime: Runtime, request: Request, size: int | None = None) -> AsyncIterator[Spool]:
    """The whole body, which must have exactly `size` bytes if that is given."""

    def check(length: int, *, whole: bool) -> None:
        if size is None and length > runtime.settings.max_upload_bytes:
            raise over_the_limit(runtime)
        if size is not None and (length > size or (whole and length < size)):
            raise (TooLarge if length > size else Invalid)(
                f"size was given as {size:,} bytes, but the body has {length:,}{'' if whole else ' or more'}. "
                "Send the whole file and nothing else, as curl -T does, or begin again with the right size."
            )

    if declared := request.headers.get("content-length"):
        check(int(declared), whole=True)
    store = await run_in_threadpool(store_of, runtime)
    await run_in_threadpool(store.check)
    with store.spool() as spool:
        body, gathered = request.stream(), bytearray()
        while chunk := await _next_chunk(body):
            gathered += chunk
            check(spool.size + len(gathered), whole=False)
            if len(gathered) >= CHUNK_BYTES:
                await run_in_threadpool(spool.write, gathered)
                gathered = bytearray()
        await run_in_threadpool(spool.write, gathered)
        check(spool.size, whole=True)
        yield spool


async def keep(runtime: Runtime, spool: Spool, record: Callable[[Session, blobs.Kept], T]) -> T:
    """Put a spool into the store, then run `record` in a transaction."""

    def work() -> T:
        with blobs.kept(runtime, spool) as content, runtime.database.write() as session:
            return record(session, content)

    return await run_in_threadpool(work)


async def store_for_owner(runtime: Runtime, owner: Owner, request: Request, wanted: FileCreate) -> Stored:
    def record(session: Session, content: blobs.Kept) -> Stored:
        actor, written_at = owner_in(session, owner, wanted.project), session.moment(wanted.created_at)
        return add_file(session, actor, wanted, content, written_at=written_at)

    async with received(runtime, request) as spool:
        check_checksum(wanted.sha256, spool.sha256)
        return await keep(runtime, spool, record)


async def store_picked(runtime: Runtime, owner: Owner, request: Request, wanted: Placement, *, by_name: bool) -> Stored:
    def record(session: Session, content: blobs.Kept) -> Stored:
        return add_picked_file(session, owner_in(session, owner, wanted.project), wanted, content, by_name=by_name)

    async with received(runtime, request) as spool:
        return await keep(runtime, spool, record)


def check_checksum(given: str | None, found: str) -> None:
    if given not in (None, found):
        raise Invalid(f"sha256 does not match: the bytes that arrived have {found}. Upload the file again.")


async def _next_chunk(body: AsyncIterator[bytes]) -> bytes:
    try:
        async with asyncio.timeout(_SILENCE_SECONDS):
            return await anext(body, b"")
    except (ClientDisconnect, TimeoutError):
        raise Invalid("The connection closed or fell silent before the file was complete. Send it again.") from None
