"""The agent's side of one request's model process."""

import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from mac_agent import environment
from mac_agent.assistant.lines import Lines
from mac_agent.assistant.wire import Opening, Results, Say, Turn
from mac_protocol.errors import MacError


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


@contextmanager
def dialogue(stop: threading.Event, on_text: Callable[[str], None]) -> Iterator[Say]:
    def say(message: Opening | Results) -> Turn:
        lines.begin_turn()
        lines.send(message.model_dump())
        while isinstance(heard := lines.receive(), str):
            on_text(heard)
        turn = Turn.model_validate(heard)
        if turn.error:
            raise MacError(turn.error)
        return turn

    ours, theirs = socket.socketpair()
    with theirs, ours, model_process(theirs):
        theirs.close()  # Or this copy would hide the end of the process.
        lines = Lines(ours, stop)
        yield say
