"""Sweeps go on when the machine's own clock jumps, which the fake clock of the other tests cannot show."""

import threading
import time

import pytest
import time_machine

from app import background
from app.core.background.sweeps import Sweep
from app.features import WIRING
from app.main import open_runtime

DAY = 86_400


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize("seconds", [-DAY, 30 * DAY])
def test_a_sweep_keeps_its_pace_after_a_jump(settings, monkeypatch, seconds):
    turns = threading.Semaphore(0)
    with open_runtime(settings) as runtime:
        monkeypatch.setitem(WIRING.of(Sweep), "tick", Sweep("tick", 0.05, lambda _runtime: turns.release()))
        with background.running_in_background(runtime):
            assert turns.acquire(timeout=30)
            with time_machine.travel(time.time() + seconds):
                while turns.acquire(blocking=False):
                    pass
                assert all(turns.acquire(timeout=30) for _ in range(3))
