"""The agent's side of one request's model process."""

import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from mac_agent import environment
from mac_agent.assistant.wire import Message, Turn
from mac_protocol.errors import MacError, Stopped, TimedOut

TURN_SECONDS = 600  # A large model on a laptop can take minutes over one turn.
_POLL_SECONDS = 0.1


@contextmanager
def model_process(end: socket.socket) -> Iterator[None]:
    if find_spec("pydantic_ai") is None:
        raise MacError("The assistant needs pydantic-ai. Install Orbit with its `mac` extra.")
    # The model's key comes over the socket. The client libraries would add keys and addresses of their own.
    env = environment.for_child(*environment.PYTHON, *environment.NETWORK)
    command = [sys.executable, "-P", "-m", "mac_agent.assistant.worker"]
    with subprocess.Popen(
        command, stdin=end.fileno(), stdout=end.fileno(), stderr=subprocess.DEVNULL, env=env, start_new_session=True
    ) as child:
        try:
            yield
        finally:
            child.kill()


class Dialogue:
    def __init__(self, connection: socket.socket, stop: threading.Event, on_text: Callable[[str], None]) -> None:
        self._connection, self._stop, self._on_text = connection, stop, on_text
        connection.settimeout(_POLL_SECONDS)

    def say(self, message: Message) -> Turn:
        """The model's next turn."""
        unsent, received = memoryview(message.encoded()), bytearray()
        deadline = time.monotonic() + TURN_SECONDS
        while not received.endswith(b"\n"):
            if self._stop.is_set():
                raise Stopped("You stopped this request.")
            if time.monotonic() > deadline:
                raise TimedOut(f"The model did not answer within {TURN_SECONDS:g} seconds.")
            try:
                if unsent:
                    unsent = unsent[self._connection.send(unsent) :]
                elif chunk := self._connection.recv(2**16):
                    received += chunk
                else:
                    raise ConnectionResetError
            except TimeoutError:
                continue
            except ConnectionError:
                raise MacError("The process that talks to the model ended without an answer.") from None
        turn = Turn.model_validate_json(received)
        if turn.error:
            raise MacError(turn.error)
        self._on_text(turn.text)
        return turn


@contextmanager
def dialogue(stop: threading.Event, on_text: Callable[[str], None]) -> Iterator[Dialogue]:
    ours, theirs = socket.socketpair()
    with theirs, ours, model_process(theirs):
        theirs.close()  # Or this copy would hide the end of the process.
        yield Dialogue(ours, stop, on_text)
