"""Wake-ups. A signal is only a hint to look at the database, so every waiter also looks again after a while."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress


class Bus:
    """Signals within one process."""

    def __init__(self) -> None:
        self._callbacks: defaultdict[str, list[Callable[[], object]]] = defaultdict(list)
        self._guard = threading.Lock()

    def signal(self, topic: str) -> None:
        self._wake(topic)

    def close(self) -> None:
        pass

    def wake_all(self) -> None:
        for topic in list(self._callbacks):
            self._wake(topic)

    @contextmanager
    def subscribed(self, topic: str, callback: Callable[[], object]) -> Iterator[None]:
        """Call back on each signal, from the signalling thread. The callback must be quick."""
        with self._guard:
            self._callbacks[topic].append(callback)
        try:
            yield
        finally:
            with self._guard:
                self._callbacks[topic].remove(callback)
                if not self._callbacks[topic]:
                    del self._callbacks[topic]

    @contextmanager
    def watch(self, topic: str) -> Iterator[Callable[[float], Awaitable[None]]]:
        """For async code: gives `wait(seconds)`, which returns early if a signal came since the last wait."""
        loop = asyncio.get_running_loop()
        signalled = asyncio.Event()

        def wake() -> None:
            if not signalled.is_set():
                loop.call_soon_threadsafe(signalled.set)

        async def wait(seconds: float) -> None:
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await signalled.wait()
            signalled.clear()

        with self.subscribed(topic, wake):
            yield wait

    def _wake(self, topic: str) -> None:
        with self._guard:
            for callback in self._callbacks.get(topic, ()):
                callback()
