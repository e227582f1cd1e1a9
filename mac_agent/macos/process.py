"""Runs a program within bounds of time and output, and leaves nothing of it behind when a bound is hit."""

import os
import selectors
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mac_agent import environment
from mac_protocol.errors import Invalid, MacError, Stopped, TimedOut, TooMuchOutput

MAX_ARGUMENT_BYTES = 512 * 1024
_MAX_STDERR_BYTES = 64 * 1024
_POLL_SECONDS = 0.05

# The call path sets this for its thread, so that stopping a call stops the programs it started.
current_stop: ContextVar[threading.Event | None] = ContextVar("current_stop", default=None)


@dataclass(frozen=True)
class Finished:
    code: int
    stdout: bytes
    stderr: str  # its last 64 KiB
    truncated: bool = False


def spawn(argv: Sequence[str], stdin: IO[bytes]) -> subprocess.Popen[bytes]:
    env = environment.for_child(*(environment.PYTHON if argv[0] == sys.executable else ()))
    pipe = subprocess.PIPE
    return subprocess.Popen(argv, stdin=stdin, stdout=pipe, stderr=pipe, env=env, start_new_session=True)


def run(
    argv: Sequence[str], *, timeout: float, max_bytes: int = 8 * 2**20, stdin: bytes = b"", truncate: bool = False
) -> Finished:
    """Run `argv` in its own process group. A non-zero exit is the caller's to interpret.

    Output past `max_bytes` ends the program and raises, or with `truncate` returns what came so far.
    """
    name = Path(argv[0]).name
    if any("\0" in part for part in argv) or sum(len(os.fsencode(part)) for part in argv) > MAX_ARGUMENT_BYTES:
        raise Invalid(f"The text for {name} must be under {MAX_ARGUMENT_BYTES // 1024} KB and hold no NUL character.")
    with tempfile.TemporaryFile() as source:
        source.write(stdin)
        source.seek(0)
        try:
            child = spawn(argv, source)
        except OSError as error:
            raise MacError(f"{name} could not be started: {error.strerror}.") from error
    with child:
        try:
            stdout, stderr = _collect(child, name, timeout, max_bytes)
        finally:
            if child.returncode is None:
                # macOS answers EPERM for a group that holds only zombies.
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
    truncated = len(stdout) > max_bytes
    if truncated and not truncate:
        raise TooMuchOutput(f"{name} answered with more than {max_bytes:,} bytes and was stopped. Ask for less.")
    return Finished(
        0 if truncated else child.returncode, stdout[:max_bytes], stderr.decode(errors="replace"), truncated
    )


def _collect(child: subprocess.Popen[bytes], name: str, timeout: float, max_bytes: int) -> tuple[bytes, bytes]:
    assert child.stdout and child.stderr
    deadline, stop = time.monotonic() + timeout, current_stop.get()
    stdout, stderr = bytearray(), bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(child.stdout, selectors.EVENT_READ, stdout)
        selector.register(child.stderr, selectors.EVENT_READ, stderr)
        while len(stdout) <= max_bytes and (selector.get_map() or child.returncode is None):
            if stop and stop.is_set():
                raise Stopped(f"{name} was stopped.")
            if time.monotonic() > deadline:
                raise TimedOut(f"{name} did not answer within {timeout:g} seconds and was stopped.")
            if not selector.get_map():
                with suppress(subprocess.TimeoutExpired):
                    child.wait(_POLL_SECONDS)
                continue
            for key, _ in selector.select(_POLL_SECONDS):
                if chunk := os.read(key.fd, 65536):
                    key.data.extend(chunk)
                else:
                    selector.unregister(key.fileobj)
            del stderr[:-_MAX_STDERR_BYTES]
    return bytes(stdout), bytes(stderr)
