"""Lines of JSON to and from a child process, which a stop or the time limit can break off at any moment."""

import json
import select
import socket
import threading
import time
from typing import Any

from mac_protocol.errors import MacError, Stopped, TimedOut

TURN_SECONDS = 600  # A large model on a laptop can take minutes over one turn.
_POLL_SECONDS = 0.1


class Ended(MacError):
    """The other side has gone."""


def encoded(message: object) -> bytes:
    # Half of a surrogate pair, as a cut file name can hold, is not text that any provider accepts.
    return json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n"


class Lines:
    def __init__(self, connection: socket.socket, stop: threading.Event) -> None:
        self._connection, self._stop = connection, stop
        self._unsent, self._received = bytearray(), bytearray()
        connection.setblocking(False)
        self.begin_turn()

    def begin_turn(self) -> None:
        self._deadline = time.monotonic() + TURN_SECONDS

    def send(self, message: object) -> None:
        """It goes out during the next `receive`."""
        self._unsent += encoded(message)

    def receive(self) -> Any:
        while True:
            if self._stop.is_set():
                raise Stopped("You stopped this request.")
            if time.monotonic() > self._deadline:
                raise TimedOut(f"The model did not answer within {TURN_SECONDS:g} seconds.")
            if end := self._received.find(b"\n") + 1:
                line, self._received[:end] = self._received[:end], b""
                try:
                    return json.loads(line)
                except ValueError:
                    continue  # A script that starts the program may print words of its own.
            self._exchange()

    def _exchange(self) -> None:
        """Both ways at once, since the other side may not read before it has written."""
        ends = [self._connection]
        readable, writable, _ = select.select(ends, ends if self._unsent else [], [], _POLL_SECONDS)
        try:
            if readable:
                if not (chunk := self._connection.recv(2**16)):
                    raise ConnectionResetError
                self._received += chunk
            elif writable:
                del self._unsent[: self._connection.send(self._unsent)]
        except ConnectionError:
            raise Ended("The process that talks to the model ended without an answer.") from None
