import threading

import psutil
import pytest

from mac_agent.macos import process
from mac_protocol.errors import Invalid, MacError, Stopped, TimedOut, TooMuchOutput
from tests.support.clock import eventually


def test_a_hung_program_is_ended_with_its_children(monkeypatch):
    def spawn_with_child(*given, spawn=process.spawn):
        started = spawn(*given)
        children.extend(eventually(psutil.Process(started.pid).children))
        return started

    def has_ended():
        try:
            return children[0].status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    children = []
    monkeypatch.setattr(process, "spawn", spawn_with_child)
    with pytest.raises(TimedOut):
        process.run(["sh", "-c", "sleep 200 & wait"], timeout=0)
    eventually(has_ended)


def test_output_is_bounded():
    with pytest.raises(TooMuchOutput):
        process.run(["yes"], timeout=30, max_bytes=10)
    assert process.run(["yes"], timeout=30, max_bytes=4, truncate=True).stdout == b"y\ny\n"


def test_stopping_a_call_stops_its_program():
    stop = threading.Event()
    stop.set()
    token = process.current_stop.set(stop)
    with pytest.raises(Stopped):
        process.run(["sleep", "60"], timeout=60)
    process.current_stop.reset(token)


@pytest.mark.parametrize(("argv", "error"), [(["echo", "a\0"], Invalid), (["/nowhere/program"], MacError)])
def test_what_cannot_start_is_an_error_in_words(argv, error):
    with pytest.raises(error):
        process.run(argv, timeout=30)
