"""The two answers that come a line of JSON at a time: what the agent shows, and a search's groups."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, TypeVar

from mac_agent.control.agent import Agent
from mac_agent.control.messages import Event
from mac_agent.panel.search import Group, Search

T = TypeVar("T")
_FRAME_SECONDS = 0.03
_LOOK_UP_SECONDS = 0.25


def _line(value: Any) -> str:
    return json.dumps(value) + "\n"


def _from_any_thread(queue: asyncio.Queue[T]) -> Callable[[T], None]:
    loop = asyncio.get_running_loop()

    def put(value: T) -> None:
        with suppress(RuntimeError):  # The server has closed.
            loop.call_soon_threadsafe(queue.put_nowait, value)

    return put


async def groups(search: Search, query: str) -> AsyncIterator[str]:
    """The page drops the connection at the next key, which stops the sources."""
    found, stop = asyncio.Queue[Group](), threading.Event()
    try:
        search.start(query, _from_any_thread(found), stop)
        for _ in search.sources:
            yield _line((await found.get()).model_dump())
    finally:
        stop.set()


async def changes(agent: Agent, state: Callable[[], dict[str, Any]], shown: Callable[[], None]) -> AsyncIterator[str]:
    """Each line has those parts of the state that changed, and `event` when the panel is shown or hidden."""
    events, sent = asyncio.Queue[Event](), dict[str, Any]()
    with agent.listening(_from_any_thread(events)):
        shown()
        while not agent.ended.is_set():
            try:
                kinds = [(await asyncio.wait_for(events.get(), _LOOK_UP_SECONDS)).kind]
            except TimeoutError:
                continue
            kinds += [events.get_nowait().kind for _ in range(events.qsize())]
            before, sent = sent, state()
            news = {name: value for name, value in sent.items() if before.get(name) != value}
            if turns := [kind for kind in kinds if kind in ("show", "hide")]:
                news["event"] = turns[-1]
                shown()
            if news:
                yield _line(news)
            await asyncio.sleep(_FRAME_SECONDS)
