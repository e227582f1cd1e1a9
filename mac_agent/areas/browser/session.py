"""The one browser of this process. Playwright's objects belong to one event loop, which has a thread of its own."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError, wait
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, TypeVar

from mac_agent.areas.browser.gate import Gate
from mac_agent.areas.browser.launch import contained_profile
from mac_agent.context import Context
from mac_agent.links.reach import Reach
from mac_protocol.errors import MacError, Stopped, TimedOut

if TYPE_CHECKING:
    from mac_agent.areas.browser._tabs import Tabs

T = TypeVar("T")
IDLE_SECONDS = 3600.0
STEP_SECONDS = 45.0
_CLOSE_SECONDS = 40


class _Running:
    """From the start of the browser to its end."""

    def __init__(self, context: Context) -> None:
        self.loop = asyncio.new_event_loop()
        self.tabs: Tabs | None = None
        self._context = context
        self._stack = AsyncExitStack()
        self._turn = asyncio.Lock()
        self._steps: set[asyncio.Task[object]] = set()
        self._starting: asyncio.Task[Tabs] | None = None
        self._ended = asyncio.Event()
        self._thread = threading.Thread(target=self._live, name="browser", daemon=True)
        self._thread.start()

    def _live(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self.loop) as runner:
            runner.run(self._until_ended())

    async def _until_ended(self) -> None:
        await self._ended.wait()
        for step in self._steps:
            step.cancel()
        # A start is never cut short, as that would leave the browser's process behind.
        await asyncio.gather(*self._steps, *filter(None, [self._starting]), return_exceptions=True)
        await self._stack.aclose()

    async def _start(self) -> "Tabs":
        gate = Gate(Reach(self._context.settings).objection)
        profile = await self._stack.enter_async_context(contained_profile(self._context.settings, gate))
        from mac_agent.areas.browser._tabs import Tabs

        self.tabs = Tabs(profile, gate)
        return self.tabs

    async def step(self, work: Callable[["Tabs"], Awaitable[T]]) -> T:
        from playwright.async_api import Error

        task = asyncio.current_task()
        assert task
        self._steps.add(task)
        task.add_done_callback(self._steps.discard)
        self._starting = self._starting or asyncio.create_task(self._start())
        tabs = await asyncio.shield(self._starting)
        async with self._turn:
            try:
                return await asyncio.wait_for(work(tabs), STEP_SECONDS)
            except TimeoutError:
                tabs.stuck = True
                raise TimedOut("The page stopped answering. browser_open starts with a new one.") from None
            except Error as error:
                tabs.stuck = True
                raise MacError(
                    "The page crashed, moved on or stopped answering. Look again or open it anew."
                ) from error

    @property
    def has_failed(self) -> bool:
        if self.tabs is None:
            return bool(self._starting and self._starting.done())
        return not (self.tabs.profile.browser and self.tabs.profile.browser.is_connected())

    def end(self) -> None:
        self.loop.call_soon_threadsafe(self._ended.set)
        self._thread.join(_CLOSE_SECONDS)


class Session:
    def __init__(self, context: Context) -> None:
        self._publish_view = context.publish_view
        self._running: _Running | None = None
        self._idle: threading.Timer | None = None
        self._lock = threading.RLock()

    def run(self, context: Context, work: Callable[["Tabs"], Awaitable[T]], *, start: bool = False) -> T:
        with self._lock:
            if self._running and self._running.has_failed:
                self.close()
            if self._running is None:
                if not start:
                    raise MacError("The browser is not open. Call browser_open.")
                self._running = _Running(context)
            self._publish_view = context.publish_view
            self._restart_idle_timer()
            future = asyncio.run_coroutine_threadsafe(self._running.step(work), self._running.loop)
        while not future.done():
            wait([future], 0.1)
            if context.stop.is_set():
                future.cancel()
        try:
            return future.result()
        except CancelledError:
            raise Stopped("The browser was stopped or closed during the call.") from None

    def _restart_idle_timer(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = threading.Timer(IDLE_SECONDS, self.close)
        self._idle.daemon = True
        self._idle.start()

    def close(self) -> bool:
        """Ends the browser, with its cookies and history. False if it was not open."""
        with self._lock:
            running, self._running = self._running, None
            if self._idle:
                self._idle.cancel()
            if running:
                running.end()
                self._publish_view(None)
            return running is not None


def close_browser(context: Context) -> bool:
    return context.resource(Session).close()
