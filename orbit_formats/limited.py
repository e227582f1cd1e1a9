"""Runs a parser in a child process with limits on time and memory.

Parsers are given untrusted bytes. A tiny file can ask for gigabytes, and a parser written in Rust or C then ends its
process. That process must not be the server or the Mac agent.
"""

import contextlib
import json
import os
import pkgutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO, Any


class Unreadable(Exception):
    """The message says why a file cannot be read, as a clause: "the PDF is damaged"."""


class OverLimit(Unreadable):
    pass


def read_limited(
    reader: Callable[..., Any],
    file: IO[bytes],
    *arguments: str | int,
    seconds: float,
    memory_bytes: int,
    env: Mapping[str, str] | None = None,
) -> Any:
    """The result of `reader(file, *arguments)`, which travels as JSON. The reader may raise `Unreadable`."""
    file.seek(0)
    job = json.dumps([f"{reader.__module__}:{reader.__name__}", arguments, seconds, memory_bytes])
    command = [sys.executable, "-P", "-c", f"from {__name__} import _child; _child()", job]
    try:
        done = subprocess.run(command, stdin=file, capture_output=True, timeout=seconds, check=True, env=env)
    except subprocess.SubprocessError:
        limits = f"{seconds} seconds and {memory_bytes // 1024**2:,} MiB of memory"
        raise OverLimit(f"it could not be read within {limits}") from None
    answer = json.loads(done.stdout)
    if "problem" in answer:
        raise Unreadable(answer["problem"])
    return answer["result"]


def _child() -> None:
    name, arguments, seconds, memory_bytes = json.loads(sys.argv[1])
    reader = pkgutil.resolve_name(name)
    if sys.platform != "win32":
        _limit(seconds, memory_bytes)
    try:
        answer = {"result": reader(sys.stdin.buffer, *arguments)}
    except Unreadable as problem:
        answer = {"problem": str(problem)}
    sys.stdout.write(json.dumps(answer))


def _limit(seconds: float, memory_bytes: int) -> None:
    import resource

    def watch() -> None:
        """macOS does not enforce the limit below, and a parent that was killed enforces no time limit."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if sys.platform == "darwin" and resource.getrusage(resource.RUSAGE_SELF).ru_maxrss > memory_bytes:
                break
            time.sleep(0.05)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory_bytes, memory_bytes))
