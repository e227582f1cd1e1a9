"""Finding and ending every process of a run."""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil

# Holds the run's id in the environment of all that a run starts. Hooks can tell by it that they are under the runner.
MARK = "ORBIT_RUNNER_RUN"
SECONDS_TO_CLEAN_UP = 3.0
_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """On Linux, a descendant whose parent has gone becomes this process's child, even if it has dropped the mark."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def end_family(run_id: str, *, descendants: bool) -> None:
    """SIGTERM, then SIGKILL, until none is left. `descendants` adds all of this process's own."""
    patient_until, asked = time.monotonic() + SECONDS_TO_CLEAN_UP, set[psutil.Process]()
    # A process in the kernel's hands, or one that sudo started, cannot be ended and must not hold the report back.
    while (family := _living(run_id, asked, descendants)) and time.monotonic() < patient_until + SECONDS_TO_CLEAN_UP:
        patient = time.monotonic() < patient_until
        for each in family - asked if patient else family:
            with suppress(psutil.Error):
                each.send_signal(signal.SIGTERM if patient else signal.SIGKILL)
        asked |= family
        time.sleep(0.05)


def _living(run_id: str, known: set[psutil.Process], descendants: bool) -> set[psutil.Process]:
    found = known | set(psutil.Process().children(recursive=True) if descendants else ())
    sessions: dict[psutil.Process, int] = {}
    parents: dict[psutil.Process, int] = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            each = psutil.Process(pid)
            sessions[each], parents[each] = os.getsid(pid), each.ppid()
            if each.environ().get(MARK) == run_id:
                found.add(each)
    found &= sessions.keys()
    # One that has cleared its environment is still in the session of a marked one, or the child of one.
    theirs = {sessions[each] for each in found} - {os.getsid(0)}
    found |= {each for each, session in sessions.items() if session in theirs}
    while children := {each for each, parent in parents.items() if parent in {one.pid for one in found}} - found:
        found |= children
    return {each for each in found if each.pid != os.getpid() and _is_alive(each)}


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False
