import socket
import threading
from contextlib import contextmanager, suppress

import pytest

from mac_agent.assistant import dialogue
from mac_agent.assistant.request import Request, answer
from tests.mac_agent.assistant.model_server import model_server

REAL_PROCESS = dialogue.model_process


@contextmanager
def _model_thread(end):
    """The model process's own code on a thread, which spares each test the seconds that its imports take."""
    from mac_agent.assistant import worker

    def serve(connection):
        with suppress(ConnectionError), connection, connection.makefile("rwb") as stream:
            worker.serve(stream, stream)

    connection = end.dup()
    thread = threading.Thread(target=serve, args=(connection,))
    thread.start()
    with connection.dup() as handle:
        try:
            yield
        finally:
            handle.shutdown(socket.SHUT_RD)
            thread.join()


@pytest.fixture(params=["anthropic", "openai", "openai-responses"])
def provider(request):
    return request.param


@pytest.fixture
def model(mac, provider, monkeypatch):
    monkeypatch.setattr(dialogue, "model_process", _model_thread)
    with model_server(provider) as server:
        mac.configure(env=server.env)
        yield server


@pytest.fixture
def real_process(model, monkeypatch):
    monkeypatch.setattr(dialogue, "model_process", REAL_PROCESS)


@pytest.fixture
def execute(mac):
    """Runs a call on the Mac. The owner answers each card with `execute.owner(proposal)`, by default a yes."""

    def confirm(proposal):
        mac.cards.append(proposal)
        return execute.owner(proposal)

    def execute(call):
        return mac.agent.call(call, confirm)

    execute.owner = lambda proposal: {}
    return execute


@pytest.fixture
def ask(mac, execute):
    return lambda text, **more: answer(mac.agent, Request(text, **more), execute)
