"""A real `orbit serve` on an empty home and database, for the benchmarks."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psycopg
from sqlalchemy import make_url

DATABASES = ("sqlite", "postgresql")


@dataclass(frozen=True)
class Storage:
    home: Path
    database_url: str | None


@contextmanager
def empty_storage(database: str) -> Iterator[Storage]:
    with tempfile.TemporaryDirectory(prefix="orbit-benchmark-") as home:
        if database == "sqlite":
            yield Storage(Path(home), None)
            return
        server = os.environ.get("ORBIT_TEST_POSTGRES") or sys.exit("Set ORBIT_TEST_POSTGRES, or use --database sqlite.")
        name = f"orbit_benchmark_{secrets.token_hex(6)}"
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
            try:
                yield Storage(Path(home), make_url(server).set(database=name).render_as_string(hide_password=False))
            finally:
                connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Served:
    """Calls as the owner over one kept connection, with the thinnest client there is."""

    def __init__(self, home: Path, pid: int) -> None:
        self.pid = pid
        self._connection = HTTPConnection(urlsplit((home / "server.url").read_text()).netloc)
        key = (home / "owner.key").read_text()
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def call(self, path: str, **body: Any) -> Any:
        """A POST under /api/v1, or a GET if there is no body."""
        content = json.dumps(body).encode() if body else None
        self._connection.request("POST" if body else "GET", f"/api/v1{path}", content, self._headers)
        response = self._connection.getresponse()
        answer = json.load(response)
        if response.status >= 400:
            sys.exit(f"{path} answered {response.status}: {answer}")
        return answer

    def search(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        hits: list[dict[str, Any]] = self.call("/tools/search", query=query, **arguments)["hits"]
        return hits

    def wait_until_embedded(self) -> None:
        while warnings := self.call("/tools/search", query="ready")["warnings"]:
            if "keyword only" not in warnings[0]:
                break
            if "unavailable" in warnings[0]:
                sys.exit(warnings[0])
            time.sleep(0.2)
        while self.call("/status")["index_pending"]:
            time.sleep(0.5)

    def close(self) -> None:
        self._connection.close()


@contextmanager
def serving(storage: Storage, *, conflict_model: bool = False, source: Path | None = None) -> Iterator[Served]:
    """With default settings, but for the conflict model, which is off unless asked for. Settings pass through.

    `source` is a folder whose code runs in place of the installed one.
    """
    address = storage.home / "server.url"
    address.unlink(missing_ok=True)
    settings = {"ORBIT_HOME": str(storage.home), "ORBIT_DATABASE_URL": storage.database_url or ""}
    environment = ({} if conflict_model else {"ORBIT_CONFLICT_MODEL": "none"}) | os.environ | settings
    if source:
        environment["PYTHONPATH"] = str(source)
    command = [str(Path(sys.executable).with_name("orbit")), "serve", "--port", "0"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        try:
            while not (address.exists() and address.read_text()):
                if process.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.01)
            with closing(Served(storage.home, process.pid)) as served:
                yield served
        finally:
            process.terminate()
