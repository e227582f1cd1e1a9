"""Apprise in a child process, which can be ended at a deadline.

Apprise's own time limit only stops waiting. The attempt goes on in a small pool of threads, where a few receivers that
trickle their answers would block every destination, and Orbit's exit.
"""

import json
import signal
import subprocess
import sys
from bisect import bisect_left
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from apprise import Apprise, NotifyBase

# What Apprise keeps free when a service counts the title as part of the text.
_AROUND_TITLE_CHARS = 20
# ntfy counts bytes, which Apprise does not know. Past either limit a message becomes an attached file.
_NTFY_BYTES, _NTFY_JSON_CHARS = 4_096, 7_000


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


def fit(service: "NotifyBase", title: str, body: str) -> str:
    """The body, shortened to what the service takes. Its last line stays, since that is the link to the whole."""
    from apprise import OverflowMode

    if service.overflow_mode == OverflowMode.SPLIT:
        return body
    # For the title, and for a service whose limit is less than the link.
    service.overflow_mode = OverflowMode.TRUNCATE
    if _fits(service, title, body):
        return body
    text, _, link = body.rpartition("\n")

    def shortened(length: int) -> str:
        return f"{text[:length].rstrip()}…\n{link}"

    too_long = bisect_left(range(len(text)), True, key=lambda length: not _fits(service, title, shortened(length)))
    return shortened(too_long - 1) if too_long else body


def _fits(service: "NotifyBase", title: str, body: str) -> bool:
    from apprise import NotifyFormat
    from apprise.conversion import convert_between

    if service.title_maxlen <= 0 or service.overflow_amalgamate_title:
        body = f"{title}{'.' * _AROUND_TITLE_CHARS}{body}"
    markup = service.resolve_format(NotifyFormat.TEXT)
    converted = convert_between(NotifyFormat.TEXT, markup, body)  # type: ignore[no-untyped-call]
    # Apprise applies the limit both before and after it turns that into the service's own markup.
    sent = max(converted, service.dialect_convert(converted, markup), key=len)
    if service.service_name == "ntfy" and (
        len(sent.encode()) > _NTFY_BYTES or len(json.dumps(sent)) > _NTFY_JSON_CHARS
    ):
        return False
    # Some services count an emoji as two.
    return len(sent.encode("utf-16-le")) // 2 <= int(service.body_maxlen)


def _serve() -> None:
    # Whatever a service's plug-in prints must not pass for an answer.
    answers, sys.stdout = sys.stdout, sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for line in sys.stdin:
        url, seconds, arguments = json.loads(line)
        services = load_apprise(url)
        arguments["body"] = fit(services[0], arguments["title"], arguments["body"])
        signal.setitimer(signal.ITIMER_REAL, seconds)
        result = services.notify(**arguments)
        signal.setitimer(signal.ITIMER_REAL, 0)
        error = None if result else " ".join(entry.message for entry in result.logs()) or "The service did not take it."
        print(json.dumps(error), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
