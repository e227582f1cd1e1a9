"""Wake-ups across processes, through LISTEN and NOTIFY."""

import logging
import threading
from select import POLLIN, poll

import psycopg
from sqlalchemy import URL

from app.core.storage.bus import Bus

log = logging.getLogger(__name__)

_CHANNEL = "orbit"
_BATCH_MS = 20


class PostgresBus(Bus):
    """NOTIFY inside a transaction makes all commits queue on one lock, so a thread sends them afterwards, batched."""

    def __init__(self, url: URL) -> None:
        super().__init__()
        self._address = url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._unsent: set[str] = set()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_connected, name="orbit-bus", daemon=True)
        self._thread.start()

    def signal(self, topic: str) -> None:
        self._wake(topic)
        self._unsent.add(topic)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _keep_connected(self) -> None:
        while not self._closing.is_set():
            try:
                with psycopg.connect(self._address, autocommit=True, connect_timeout=5) as connection:
                    connection.execute(f"LISTEN {_CHANNEL}")
                    self.wake_all()
                    self._exchange(connection)
            except psycopg.Error as error:
                log.debug("Lost the wake-up connection: %s", error)
                self._closing.wait(1)

    def _exchange(self, connection: psycopg.Connection) -> None:
        poller = poll()
        poller.register(connection.fileno(), POLLIN)
        while not self._closing.is_set():
            if topics := [self._unsent.pop() for _ in range(len(self._unsent))]:
                connection.execute("SELECT pg_notify(%s, unnest(%s::text[]))", (_CHANNEL, topics))
            # Given the time to wait, psycopg would spin through the last millisecond of it.
            poller.poll(_BATCH_MS)
            for notice in connection.notifies(timeout=0):
                if notice.pid != connection.info.backend_pid:
                    self._wake(notice.payload)
