import threading

import psutil
import pytest

from mac_agent.macos import process
from mac_protocol.errors import Invalid, MacError, Stopped, TimedOut, TooMuchOutput


def test_a_hung_program_is_ended_with_its_children(tmp_path):
    with pytest.raises(TimedOut):
        process.run(["sh", "-c", f"sleep 60 & echo $! > {tmp_path}/pid; wait"], timeout=0.5)
    pid = int((tmp_path / "pid").read_text())
    children = [each for each in psutil.process_iter() if each.pid == pid]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(children, timeout=1)[1])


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
