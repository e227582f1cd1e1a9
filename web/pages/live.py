"""The feed as server-sent events, for a signed-in browser."""

import threading
from collections.abc import AsyncIterator
from datetime import date
from functools import partial

from fastapi import Response
from fastapi.sse import EventSourceResponse, format_sse_event

from app.access.sign_in import find_sign_in
from app.core.arguments.jsontext import compact
from app.core.feed.following import follow
from app.core.feed.reading import FeedEntry, Reset, starting_place
from app.core.runtime import Runtime
from web.feed import ActivityQuery
from web.routing import page_router
from web.visit import SIGN_IN_COOKIE, CurrentVisit, Visit

router = page_router()


class _LatestRows:
    """Every open Activity page is sent the same rows at the same moment, so they are rendered once."""

    def __init__(self, _runtime: Runtime) -> None:
        self._guard = threading.Lock()
        self._rendered: tuple[date, list[FeedEntry]] | None = None
        self._html = ""

    def html(self, visit: Visit, entries: list[FeedEntry]) -> str:
        # A row's time is worded by the day on which it is shown.
        wanted = visit.now.astimezone(visit.runtime.settings.zone).date(), entries
        with self._guard:
            if wanted != self._rendered:
                self._html, self._rendered = visit.fragment("activity/rows.html", entries=reversed(entries)), wanted
            return self._html


@router.get("/live")
async def live(visit: CurrentVisit, after: int | None = None, rows: bool = False) -> Response:
    """One event for each batch: the kinds in it and, with `rows`, its lines for the Activity page."""
    return EventSourceResponse(
        _events(visit, after, visit.from_query(ActivityQuery) if rows else None), headers={"X-Accel-Buffering": "no"}
    )


async def _events(visit: Visit, after: int | None, rows: ActivityQuery | None) -> AsyncIterator[bytes]:
    start = await visit.runtime.in_thread(partial(starting_place, visit.runtime, after))
    if isinstance(start, Reset):
        start = start.position
        yield format_sse_event(event="reset", data_str="{}", id=str(start))
    async for batch in follow(visit.runtime, start):
        event = await visit.runtime.in_thread(partial(_event, visit, batch, rows))
        if event is None:
            return
        yield event


def _event(visit: Visit, batch: list[FeedEntry], rows: ActivityQuery | None) -> bytes | None:
    """None once the sign-in has been revoked."""
    with visit.runtime.database.read() as session:
        if not find_sign_in(session, visit.cookie(SIGN_IN_COOKIE)):
            return None
        visit.now = session.now
    if not batch:
        return format_sse_event(event="quiet", data_str="{}")
    html = visit.runtime.component(_LatestRows).html(visit, list(filter(rows.passes, batch))) if rows else ""
    news = {"kinds": sorted({entry.kind for entry in batch}), "rows": html}
    return format_sse_event(data_str=compact(news), id=str(batch[-1].position))
