"""Running a command as if nothing stood between it and its caller."""

import atexit
import errno
import os
import select
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO, NoReturn

from orbit_wrapper.time_limit import TIMED_OUT, TimeLimit

Listener = Callable[[bytes], None]

_FROM_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)
_ENDING = (*_FROM_KEYBOARD, signal.SIGTERM, signal.SIGHUP)
_PASSED_ON = (*_ENDING, signal.SIGUSR1, signal.SIGUSR2)
_CHUNK_BYTES = 1 << 20
# How long output is still captured after the command has exited, for a `tee` that it left behind.
_GRACE_SECONDS = 1.0


def occupy_closed_streams() -> None:
    """After `>&-`, the next socket or file would become descriptor 1, and get the command's output."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


class _Escape:
    """After a signal to end, and once the command has gone, a reader that takes no output is not waited for.

    A write to a stream that others share cannot be given a time-out. So a timer interrupts it, and it is tried again
    on a descriptor that now leads to /dev/null.
    """

    def __init__(self, command_has_ended: Callable[[], bool]) -> None:
        self._command_has_ended = command_has_ended
        self._signal = self.cut_by = 0

    def arm(self, number: int) -> None:
        if not self._signal:
            signal.signal(signal.SIGALRM, self._drop_stalled_streams)
            signal.setitimer(signal.ITIMER_REAL, _GRACE_SECONDS, _GRACE_SECONDS)
            atexit.register(signal.setitimer, signal.ITIMER_REAL, 0)
        self._signal = number

    def _drop_stalled_streams(self, _number: int, _frame: object) -> None:
        if self._command_has_ended():
            for stalled in {1, 2}.difference(select.select([], [1, 2], [], 0)[1]):
                with open(os.devnull, "wb") as nowhere:
                    os.dup2(nowhere.fileno(), stalled)
                self.cut_by = self._signal


def run_command(
    command: Sequence[str], variables: Mapping[str, str], stdout: Listener, stderr: Listener, limit: TimeLimit
) -> int:
    """Its exit status, or minus the signal that ended it. Later signals are ignored, so that the report gets out."""
    started: list[subprocess.Popen[bytes]] = []
    early: list[int] = []
    # In a group of its own, a command could not read the terminal.
    own_group = limit.seconds is not None and not _in_foreground()

    escape = _Escape(lambda: bool(started) and started[0].poll() is not None)

    def pass_on(number: int, _frame: object) -> None:
        if number in _ENDING:
            escape.arm(number)
        if not started:
            early.append(number)
        elif own_group and number in _ENDING:
            # A signal to our group no longer reaches the command's children by itself.
            with suppress(OSError):
                os.killpg(started[0].pid, number)
        # The terminal has already sent a key's signal to the whole foreground group.
        elif not (number in _FROM_KEYBOARD and _in_foreground()):
            started[0].send_signal(number)

    for number in _PASSED_ON:
        # What nohup ignores must stay ignored for the command too.
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, pass_on)
    try:
        process = _start(command, {**os.environ, **variables}, own_group)
    except OSError as error:
        complaint = os.fsencode(f"orbit: Cannot run {command[0]}: {error.strerror}.\n")
        stderr(complaint)
        _write(2, complaint)
        return 127 if isinstance(error, FileNotFoundError) else 126
    with process, limit.watching(process, own_group=own_group):
        started.append(process)
        for waiting in early:
            process.send_signal(waiting)
        assert process.stdout and process.stderr
        _relay(process, {process.stdout: (1, stdout), process.stderr: (2, stderr)})
    if limit.expired:
        return TIMED_OUT
    # A command whose output was cut off has not succeeded. Without us, the signal would have found it still writing.
    return process.returncode or -escape.cut_by


def exit_like(status: int) -> NoReturn:
    """A shell stops its loop only if its child died of the signal, so dying of it is part of passing it through."""
    if -status in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    sys.exit(status if status >= 0 else 128 - status)


def describe_exit(status: int) -> str:
    return f"Exit status {status}" if status >= 0 else f"Ended by signal {-status} ({signal.strsignal(-status)})"


def _start(command: Sequence[str], variables: Mapping[str, str], own_group: bool) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            command,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            close_fds=False,
            process_group=0 if own_group else None,
        )
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    # A script with no #! line, which cron's shell would have run.
    return _start(["/bin/sh", "-c", 'exec "$@"', "sh", *command], variables, own_group)


def _relay(process: "subprocess.Popen[bytes]", pipes: dict[IO[bytes], tuple[int, Listener]]) -> None:
    deadline = float("inf")
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ, pipe)
        while pipes and time.monotonic() < deadline:
            if process.poll() is not None:
                deadline = min(deadline, time.monotonic() + _GRACE_SECONDS)
            for key, _ in selector.select(0.1):
                target, listener = pipes[key.data]
                listener(chunk := os.read(key.fd, _CHUNK_BYTES))
                # Closing the pipe tells the command that its reader has gone, as it would have learned without us.
                if not chunk or not _write(target, chunk):
                    selector.unregister(key.data)
                    del pipes[key.data]
                    key.data.close()
    # The command left a daemon that holds its output open. That must neither keep the run open nor lose its reader.
    for pipe, (target, _) in pipes.items():
        moves = [(os.POSIX_SPAWN_DUP2, pipe.fileno(), 0), (os.POSIX_SPAWN_DUP2, target, 1), (os.POSIX_SPAWN_CLOSE, 2)]
        os.posix_spawn("/bin/cat", ["cat"], {}, file_actions=moves)


def _write(descriptor: int, data: bytes) -> bool:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(descriptor, rest) :]
        except BlockingIOError:
            select.select([], [descriptor], [])
        except OSError:
            return False
    return True


def _in_foreground() -> bool:
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
