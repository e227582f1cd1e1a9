"""The model in a child process, which ends when it has been idle for a while.

That gives all its memory back, which freeing it in the server would not, and lets it run on one core at a low priority.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from app.conflicts.detector.deberta import Deberta

IDLE_SECONDS = 60.0
# A call takes a few seconds, even one that starts the process. This leaves room for a slow and busy machine.
ANSWER_SECONDS = 120.0
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")


class ModelStopped(Exception):
    """Its process ended before it answered: memory ran out, its files are damaged, or it hung and was killed."""


class ModelProcess:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        # -P: the server's working folder may hold another package named `app`.
        self._command = [sys.executable, "-P", "-m", __name__, str(tokenizer), str(weights)]
        self._child: subprocess.Popen[bytes] | None = None
        self._turn = threading.RLock()
        self._timer: threading.Timer | None = None

    def call(self, method: str, *arguments: object) -> Any:
        """A method of `Deberta`."""
        with self._turn:
            if not self._child or self._child.poll() is not None:
                self.close()
                pipe = subprocess.PIPE
                self._child = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, env=os.environ | _ONE_THREAD)
            assert self._child.stdin and self._child.stdout
            # Ending it breaks the pipes, which frees this thread whether it is writing or reading.
            self._after(ANSWER_SECONDS, self._child.kill)
            try:
                pickle.dump((method, arguments), self._child.stdin)
                self._child.stdin.flush()
                answer = pickle.load(self._child.stdout)
            except (OSError, EOFError, pickle.UnpicklingError) as error:
                self.close()
                raise ModelStopped from error
            self._after(IDLE_SECONDS, self.close)
            return answer

    def close(self) -> None:
        """The next call starts it again."""
        with self._turn:
            if self._timer:
                self._timer.cancel()
            if child := self._child:
                self._child = None
                with suppress(OSError), child:
                    child.kill()

    def abort(self) -> None:
        """`close`, without waiting for a call that is under way."""
        if child := self._child:
            child.kill()
        self.close()

    def _after(self, seconds: float, end: Callable[[], None]) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(seconds, end)
        self._timer.daemon = True
        self._timer.start()


def _serve() -> None:
    # Ctrl-C reaches the whole group. This ends with the server, whose pipe then closes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.nice(5)
    model = Deberta(*map(Path, sys.argv[1:]))
    with suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(getattr(model, method)(*arguments), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
