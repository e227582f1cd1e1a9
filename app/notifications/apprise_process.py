"""Apprise in a child process, which can be ended at a deadline.

Apprise's own time limit only stops waiting. The attempt goes on in a small pool of threads, where a few receivers that
trickle their answers would block every destination, and Orbit's exit.
"""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from apprise import Apprise


def load_apprise(url: str) -> "Apprise":
    from apprise import Apprise, AppriseAsset

    return Apprise(url, asset=AppriseAsset(app_id="Orbit", app_desc="Orbit", async_mode=False))


class AppriseProcess:
    """Starts with the first notice, and serves those that follow, since loading Apprise takes a second."""

    def __init__(self) -> None:
        self._child: subprocess.Popen[str] | None = None

    def notify(self, url: str, seconds: float, **arguments: Any) -> str | None:
        """What went wrong, or None. Raises TimeoutError."""
        child = self._child = self._child or subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([url, seconds, arguments]), file=child.stdin, flush=True)
        if answer := child.stdout.readline():
            error: str | None = json.loads(answer)
            return error
        self.close()
        if child.returncode == -signal.SIGALRM:
            raise TimeoutError
        return f"Apprise stopped with the status {child.returncode}."

    def close(self) -> None:
        if self._child:
            self._child.communicate()
            self._child = None


def _serve() -> None:
    # Whatever a service's plug-in prints must not pass for an answer.
    answers, sys.stdout = sys.stdout, sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for line in sys.stdin:
        url, seconds, arguments = json.loads(line)
        services = load_apprise(url)
        signal.setitimer(signal.ITIMER_REAL, seconds)
        result = services.notify(**arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
        error = None if result else " ".join(entry.message for entry in result.logs()) or "The service did not take it."
        print(json.dumps(error), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
