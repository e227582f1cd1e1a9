"""`--timeout`: ending a command that runs too long, together with what it started."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

# As coreutils' `timeout` has it.
TIMED_OUT = 124
_SECONDS_TO_CLEAN_UP = 5.0


class TimeLimit:
    def __init__(self, seconds: float | None) -> None:
        self.seconds, self.expired = seconds, False

    @contextmanager
    def watching(self, process: "subprocess.Popen[bytes]", *, own_group: bool) -> Iterator[None]:
        if self.seconds is None:
            yield
            return
        timer = threading.Timer(min(self.seconds, threading.TIMEOUT_MAX), self._expire, (process, own_group))
        timer.start()
        try:
            yield
            # A command that has closed its output may still be running.
            process.wait()
        finally:
            timer.cancel()
            timer.join()

    def _expire(self, process: "subprocess.Popen[bytes]", own_group: bool) -> None:
        if process.poll() is None:
            self.expired = True
            end_with_children(process.pid, own_group=own_group)


def end_with_children(pid: int, *, own_group: bool) -> None:
    """SIGTERM, then SIGKILL. The group finds a child whose parent has gone, and the tree one that left the group."""
    # Imported this late so that `orbit run` starts without it.
    import psutil

    def living(known: set[psutil.Process]) -> set[psutil.Process]:
        found = set()
        for each in known:
            with suppress(psutil.Error):
                if each.is_running() and each.status() != psutil.STATUS_ZOMBIE:
                    found |= {each, *each.children(recursive=True)}
        return found

    def send(number: int) -> None:
        for each in family:
            with suppress(psutil.Error):
                each.send_signal(number)

    family = set()
    for other in psutil.pids():
        with suppress(OSError, psutil.Error):
            if other == pid or (own_group and os.getpgid(other) == pid):
                family.add(psutil.Process(other))
    family = living(family)
    send(signal.SIGTERM)
    deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
    while (family := living(family)) and time.monotonic() < deadline:
        time.sleep(0.05)
    send(signal.SIGKILL)
    if own_group:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
