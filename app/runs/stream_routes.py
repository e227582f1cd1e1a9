"""The feed as server-sent events."""

from collections.abc import AsyncIterator
from functools import partial
from typing import Annotated

from fastapi import Header, Request, Response
from fastapi.sse import EventSourceResponse, format_sse_event

from app.access.routing import CurrentRuntime, OwnerRoute, api_router, principal_of
from app.core.errors import OrbitError
from app.core.feed.following import follow
from app.core.feed.reading import Reset, starting_place
from app.core.runtime import Runtime

router = api_router(OwnerRoute, "stream")


@router.get("/stream", responses={200: {"content": {"text/event-stream": {}}}}, response_class=Response)
async def stream(
    runtime: CurrentRuntime, request: Request, last_event_id: Annotated[str | None, Header()] = None
) -> Response:
    """Each event's data is one feed item. An event named `reset` says that some were pruned: reload, and read on."""
    # An id that this feed never gave out is answered like a pruned one.
    is_position = last_event_id and last_event_id.isascii() and last_event_id.isdigit() and len(last_event_id) < 19
    after = int(last_event_id or 0) if is_position else -1 if last_event_id else None
    start = await runtime.in_thread(partial(starting_place, runtime, after))
    headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
    return EventSourceResponse(_events(runtime, request, start), headers=headers)


async def _events(runtime: Runtime, request: Request, start: int | Reset) -> AsyncIterator[bytes]:
    if isinstance(start, Reset):
        start = start.position
        yield format_sse_event(event="reset", data_str="{}", id=str(start))
    async for batch in follow(runtime, start):
        try:
            await principal_of(request)
        except OrbitError:
            return  # The key was revoked, or cannot be checked now. A client that still may reconnects.
        events = (format_sse_event(data_str=entry.model_dump_json(), id=str(entry.position)) for entry in batch)
        yield b"".join(events) or format_sse_event(comment="quiet")
