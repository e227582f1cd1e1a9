import asyncio
import threading
from contextlib import ExitStack

import pytest

from app.core import entrance, traffic


class Callers:
    """Each stays inside until it is told to leave."""

    def __init__(self, at_once):
        self.entrance, self.entered, self.tasks = entrance.Entrance(at_once), [], {}

    async def come(self, *names):
        self.tasks |= {name: asyncio.create_task(self._call(name)) for name in names}
        await self._settle()

    async def leave(self, *names):
        for name in names:
            self.tasks[name].cancel()
        await self._settle()

    async def _call(self, name):
        async with self.entrance.admitted():
            self.entered.append(name)
            await asyncio.Event().wait()

    async def _settle(self):
        for _ in range(5):
            await asyncio.sleep(0)


def test_a_few_go_in_at_a_time_and_one_that_gave_up_keeps_no_place(monkeypatch):
    monkeypatch.setattr(entrance, "STALLED_SECONDS", 3600)
    monkeypatch.setattr(entrance.random, "random", lambda: 0)

    async def play():
        callers = Callers(at_once=2)
        for name in "abcdef":
            await callers.come(name)
        assert callers.entered == ["a", "b"]
        await callers.leave("c", "a")
        assert callers.entered == ["a", "b", "d"]
        # The second is cancelled in the moment in which its place falls free.
        await callers.leave("b", "e")
        assert callers.entered == ["a", "b", "d", "f"]

    asyncio.run(play())


def test_calls_that_are_stuck_hold_nobody_up(monkeypatch):
    monkeypatch.setattr(entrance, "STALLED_SECONDS", 0)

    async def play():
        callers = Callers(at_once=2)
        await callers.come(*"abcde")
        async with asyncio.timeout(60), callers.entrance.admitted():
            assert sorted(callers.entered) == list("abcde")

    asyncio.run(play())


@pytest.mark.parametrize(("callers", "longest", "overlap"), [(6, 3600, False), (6, 0, True), (5, 3600, True)])
def test_only_a_crowd_takes_turns_and_none_waits_for_a_long_one(monkeypatch, callers, longest, overlap):
    monkeypatch.setattr(traffic, "_LONGEST_TURN_SECONDS", longest)
    busy, ran = traffic.Traffic(threading.Event()), threading.Event()
    second = threading.Thread(target=busy.taking_turns()(ran.set))
    with ExitStack() as calls:
        for _ in range(callers):
            calls.enter_context(busy.answering())
        with busy.taking_turns():
            second.start()
            assert ran.wait(60 if overlap else 0.05) == overlap
        second.join()
    assert ran.is_set()
