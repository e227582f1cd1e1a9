"""The agent's end of the control socket. A connection carries one request, and closing it withdraws that request."""

import logging
import queue
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from typing import Any

from pydantic import ValidationError, validate_call

from mac_agent.control.address import SOCKET, socket_path
from mac_agent.control.agent import Agent
from mac_agent.control.messages import Answer, Event, ForwardedCall, Request, Status
from mac_protocol.content import line
from mac_protocol.errors import Invalid, MacError

log = logging.getLogger(__name__)

MAX_REQUEST_BYTES = 32 * 2**20
_POLL_SECONDS = 0.1
_INBOX_SECONDS = 1


class _Connection(StreamRequestHandler):
    server: "ControlServer"

    def handle(self) -> None:
        with suppress(OSError):
            try:
                self._send(Answer(result=self._answer()))
            except ValidationError as error:
                problem = error.errors()[0]
                text = f"This is no request that orbit-mac knows: {line(str(problem['loc']))}, {problem['msg']}."
                self._send(Answer(error=text, code=Invalid.code))
            except MacError as error:
                self._send(Answer(error=str(error), code=error.code))

    def _answer(self) -> Any:
        if len(sent := self.rfile.readline(MAX_REQUEST_BYTES + 1)) > MAX_REQUEST_BYTES:
            raise Invalid(f"A request has at most {MAX_REQUEST_BYTES // 2**20} MB.")
        request, agent = Request.model_validate_json(sent), self.server.agent
        methods: list[Callable[..., Any]] = [self.status, self.events, self.call, agent.permissions, agent.selection]
        methods += [agent.pause, agent.resume, agent.quit, agent.set_hotkey]
        methods += [agent.panel_url, agent.show_panel, agent.hide_panel, agent.toggle_panel]
        for method in methods:
            if method.__name__ == request.method:
                return validate_call(method)(**request.arguments)
        raise Invalid(f'The running orbit-mac has no "{line(request.method)}". If it is older, start it again.')

    def status(self) -> Status:
        # An Orbit that is out of reach must not hold up a command.
        (reading := threading.Thread(target=self.server.agent.inbox.refresh, daemon=True)).start()
        reading.join(_INBOX_SECONDS)
        return self.server.agent.status()

    def call(self, wanted: ForwardedCall) -> Any:
        return self.server.agent.call(wanted, self._hung_up())

    def events(self, shell: bool) -> None:
        agent, events, gone = self.server.agent, queue.SimpleQueue[Event](), self._hung_up()
        with agent.listening(events.put, shell=shell):
            while not (gone.is_set() or agent.ended.is_set()):
                with suppress(queue.Empty):
                    self._send(Answer(result=events.get(timeout=_POLL_SECONDS)))

    def _hung_up(self) -> threading.Event:
        gone = threading.Event()

        def watch() -> None:
            with suppress(OSError):
                self.connection.recv(1)
            gone.set()

        threading.Thread(target=watch, daemon=True).start()
        return gone

    def _send(self, answer: Answer) -> None:
        self.wfile.write(answer.model_dump_json().encode() + b"\n")


class ControlServer(ThreadingUnixStreamServer):
    """Made only by the process that holds the lock, so a socket that is there already is a dead one."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, agent: Agent) -> None:
        self.agent, self._file = agent, agent.mac.settings.state / SOCKET
        self._file.unlink(missing_ok=True)
        with socket_path(agent.mac.settings) as path:
            super().__init__(path, _Connection)
        self._file.chmod(0o600)
        threading.Thread(target=self.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()

    def handle_error(self, request: Any, client_address: Any) -> None:
        # The error's message may hold the owner's content.
        log.error("A request to the control socket failed.")

    def close(self) -> None:
        self._file.unlink(missing_ok=True)
        self.shutdown()
        self.server_close()
