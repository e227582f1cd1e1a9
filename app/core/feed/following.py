"""Following the feed. One task reads what is new for all of a process's streams, so twenty cost what one does."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from contextvars import Context
from functools import partial

from app.core.background.jobs import surviving
from app.core.errors import Unavailable
from app.core.feed.reading import BATCH, FEED_TOPIC, FeedEntry, entries_after, newest_position, number_new_rows
from app.core.runtime import Runtime

_IDLE_SECONDS, _RETRY_SECONDS = 15, 1
# Each read costs every follower an event. The more followers and rows there are, the more are gathered into one.
_BREATH_PER_FOLLOWER, _BREATH_PER_ROW, _LONGEST_BREATH = 0.08, 0.02, 1.0


class _Tail:
    """Keeps only its latest read. A follower that has missed one catches up from the database."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._followers = 0
        self._task: asyncio.Task[None] | None = None
        self._latest: tuple[int, list[FeedEntry]] | None = None
        self.next_read = asyncio.Event()

    @contextmanager
    def followed(self) -> Iterator[None]:
        self._followers += 1
        # An empty context, or its log lines would carry the first follower's request id.
        self._task = self._task or asyncio.create_task(self._keep_reading(), context=Context())
        try:
            yield
        finally:
            self._followers -= 1
            if not self._followers:
                self._task.cancel()
                self._task, self._latest, self.next_read = None, None, asyncio.Event()

    def entries_after(self, after: int) -> list[FeedEntry] | None:
        """None if the latest read began beyond this position."""
        if self._latest is None or self._latest[0] > after:
            return None
        return [entry for entry in self._latest[1] if entry.position > after]

    async def _keep_reading(self) -> None:
        runtime, position = self._runtime, None
        with runtime.bus.watch(FEED_TOPIC) as wait:
            while not runtime.stopping.is_set():
                batch = None
                with surviving("Reading the feed"):
                    self._latest = position, batch = await runtime.in_thread(partial(_read, runtime, position))
                    position = batch[-1].position if batch else position
                    self.next_read.set()
                    self.next_read = asyncio.Event()
                if batch is None:
                    await wait(_RETRY_SECONDS)
                elif len(batch) < BATCH:
                    breath = _BREATH_PER_FOLLOWER * self._followers + _BREATH_PER_ROW * len(batch)
                    await asyncio.sleep(min(breath, _LONGEST_BREATH))
                    await wait(_IDLE_SECONDS)
        self.next_read.set()


def _read(runtime: Runtime, after: int | None) -> tuple[int, list[FeedEntry]]:
    """Where the read began, which by default is the feed's end, and what it found."""
    number_new_rows(runtime)
    with runtime.database.read() as session:
        after = newest_position(session) if after is None else after
        return after, entries_after(session, after)


async def follow(runtime: Runtime, after: int) -> AsyncIterator[list[FeedEntry]]:
    """Batches of what came after a position, until Orbit stops. An empty batch marks a quiet spell."""
    tail, shared = runtime.component(_Tail), None
    with tail.followed():
        while not runtime.stopping.is_set():
            # Taken first, so that a read which ends while this follower is busy still wakes it.
            next_read = tail.next_read
            try:
                batch = (await runtime.in_thread(partial(_read, runtime, after)))[1] if shared is None else shared
            except Unavailable:
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            yield batch
            if batch:
                after = batch[-1].position
            if shared is not None or len(batch) < BATCH:
                await next_read.wait()
                shared = tail.entries_after(after)
