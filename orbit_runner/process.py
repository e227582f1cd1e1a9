"""An agent's process. What is read from it is bounded, and none of its children outlives it."""

import errno
import json
import os
import queue
import select
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from orbit_runner.family import SECONDS_TO_CLEAN_UP, end_family
from orbit_runner.settings import AgentSettings
from orbit_wrapper.capture import Stderr

MAX_LINE_BYTES = 8_000_000
_CHUNK_BYTES = 1 << 16
# How long output is still captured after the process has exited, for a `tee` that it left behind.
_GRACE_SECONDS = 1.0


def find_program(name: str, agent: AgentSettings) -> str | None:
    """Where the agent's process would find it."""
    return shutil.which(Path(agent.folder, name) if "/" in name else name, path=agent.env.get("PATH"))


def without_orbits_variables() -> dict[str, str]:
    """The runner's environment may hold its own key, the owner's, or the database's password."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith("ORBIT_")}


class Process:
    def __init__(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        run_id: str,
        stderr: Stderr,
        warn: Callable[[str], None],
        stop_signal: int,
    ) -> None:
        self._popen = _start(command, folder, variables)
        self._run_id, self._stderr, self._warn, self._stop_signal = run_id, stderr, warn, stop_signal
        self.was_ended = False
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._output_ended, self._gone = threading.Event(), threading.Event()
        self._threads = [threading.Thread(target=each) for each in (self._write, self._read_errors, self._outlive)]
        for thread in self._threads:
            thread.start()

    @property
    def last_error(self) -> str:
        """The last line of stderr, once `wait` has returned."""
        return self._stderr.last_line

    @property
    def has_exited(self) -> bool:
        return self._popen.returncode is not None

    def send(self, message: str | Mapping[str, Any]) -> None:
        """Write a text as it is, or an object as one line of JSON, to stdin. It neither blocks nor fails."""
        text = message if isinstance(message, str) else json.dumps(message) + "\n"
        self._input.put(text.encode(errors="replace"))

    def close_input(self) -> None:
        self._input.put(None)

    def chunks(self) -> Iterator[bytes]:
        """Stdout, until it ends."""
        yield from self._read(self._popen.stdout)
        self._output_ended.set()

    def messages(self) -> Iterator[dict[str, Any]]:
        """Stdout as lines of JSON objects. Any other line, and one that is too long, is left out with a warning."""
        warned = False
        for line in self._lines():
            try:
                message = json.loads(line.decode(errors="replace"))
            except (ValueError, RecursionError):
                message = None
            if isinstance(message, dict):
                yield message
            elif line.strip() and not warned:
                warned = True
                self._warn(f"Output that is not JSON was left out: {line[:200].decode(errors='replace')}")

    def wait(self) -> int:
        """The exit status, or minus the signal, once the children have gone too. Unread output is dropped."""
        self.close_input()
        if not self._output_ended.is_set():
            for _ in self.chunks():
                pass
        for thread in self._threads:
            thread.join()
        with self._popen:
            return self._popen.returncode

    def end(self) -> None:
        """Ask it to end, and end it with its children if it has not within seconds. Any thread may call this."""
        if not self.has_exited:
            self.was_ended = True
            self._popen.send_signal(self._stop_signal)
            with suppress(subprocess.TimeoutExpired):
                self._popen.wait(SECONDS_TO_CLEAN_UP)
            self._popen.kill()

    def _lines(self) -> Iterator[bytes]:
        start, too_long = bytearray(), False
        for chunk in self.chunks():
            *ends, rest = chunk.split(b"\n")
            for end in ends:
                if not too_long:
                    yield bytes(start) + end
                start, too_long = bytearray(), False
            if not too_long:
                start += rest
                if too_long := len(start) > MAX_LINE_BYTES:
                    start.clear()
                    self._warn(f"A line of output was over {MAX_LINE_BYTES:,} bytes long, and was left out.")
        yield bytes(start)

    def _read(self, pipe: IO[bytes] | None) -> Iterator[bytes]:
        assert pipe
        while True:
            # A process that could not be ended may hold the pipe open for ever.
            last_look = self._gone.is_set()
            if select.select([pipe], [], [], 0 if last_look else 1)[0]:
                if not (chunk := os.read(pipe.fileno(), _CHUNK_BYTES)):
                    return
                yield chunk
            elif last_look:
                return

    def _write(self) -> None:
        assert self._popen.stdin
        with suppress(OSError), self._popen.stdin as pipe:
            for message in iter(self._input.get, None):
                pipe.write(message)
                pipe.flush()

    def _read_errors(self) -> None:
        for chunk in self._read(self._popen.stderr):
            self._stderr.feed(chunk)
        self._stderr.feed(b"")
        self._stderr.finish()

    def _outlive(self) -> None:
        self._popen.wait()
        self._output_ended.wait(_GRACE_SECONDS)
        end_family(self._run_id, descendants=True)
        self._gone.set()


def _start(command: Sequence[str], folder: Path, variables: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, cwd=folder, env=variables, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
    except OSError as error:
        if error.errno != errno.ENOEXEC:
            raise
    # A script with no #! line.
    return _start(["/bin/sh", "-c", 'exec "$@"', "sh", *command], folder, variables)
