"""A loopback server that stands for whatever Orbit calls: a webhook, a chat service, n8n."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from app.notifications.jobs import Courier


class Receiver(ThreadingHTTPServer):
    """Answers with the `statuses` that are queued, and then with 200. `calls` has those that it accepted."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.apprise_url = f"json://127.0.0.1:{self.server_port}/hook"
        self.calls, self.statuses = [], []
        self.awake = threading.Event()
        self.awake.set()

    @property
    def bodies(self):
        return [json.loads(body) for _, body in self.calls]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.awake.wait()
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        if status == 200:
            self.server.calls.append((dict(self.headers), body))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_arguments):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        thread = threading.Thread(target=receiver.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield receiver
        finally:
            receiver.awake.set()
            receiver.shutdown()
            thread.join()


def deliver(orbit):
    """Attempt every notice that is due."""
    for thread in orbit.runtime.component(Courier).start_due():
        thread.join()
