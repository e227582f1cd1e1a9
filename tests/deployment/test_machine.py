"""What Orbit needs of the machine that it runs on: syncs, open files, a Postgres that restarts, the local network."""

import errno
import fcntl
import os
import platform
import resource
import socket
import sys
from contextlib import ExitStack

import psycopg
import pytest

from app.cli.local_files import move_durably, write_private
from app.core import open_files
from app.core.storage.database import POSTGRES_CONNECTIONS
from app.serve import _check_connections
from orbit_client import Orbit, Unreachable
from orbit_wrapper import spool_folder
from tests.support.clock import eventually
from tests.support.servers import server_process

only_postgres = pytest.mark.parametrize("database", ["postgresql"])
only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@only_sqlite
def test_sqlite_syncs_past_the_drives_cache(orbit):
    with orbit.runtime.database.engine.connect() as connection:
        assert [connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("fullfsync", "synchronous")] == [
            1,
            2,
        ]


def test_on_macos_files_and_their_folders_are_synced_past_the_drives_cache(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setenv("ORBIT_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, what: synced.append((os.fstat(descriptor).st_ino, what)))
    write_private(draft := tmp_path / "draft", b"report")
    spooled = spool_folder.copy_in(draft, "report")
    move_durably(draft, backup := tmp_path / "backup")
    assert synced == [(path.stat().st_ino, 51) for path in (backup, tmp_path, spooled, spooled.parent, tmp_path)]


def test_the_limit_on_open_files_is_raised_and_reaching_it_is_logged_and_survived(home):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))
        try:
            orbit = stack.enter_context(server_process(home))
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        assert resource.prlimit(orbit.process.pid, resource.RLIMIT_NOFILE)[0] == min(hard, 65_536)
        resource.prlimit(orbit.process.pid, resource.RLIMIT_NOFILE, (64, hard))
        with ExitStack() as crowd:
            for _ in range(64):
                crowd.enter_context(socket.create_connection(("127.0.0.1", orbit.port)))

            def is_logged():
                # A file that the server had open for a moment leaves room for one more.
                crowd.enter_context(socket.create_connection(("127.0.0.1", orbit.port)))
                return "limit on open files is reached" in (home / "server.log").read_text()

            eventually(is_logged)
        resource.prlimit(orbit.process.pid, resource.RLIMIT_NOFILE, (hard, hard))
        # The crowd came before the background work had started, and that is what finds conflicts.
        for days in (14, 30):
            orbit.owner.post("/decisions", text=f"Refunds are allowed within {days} days.")
        eventually(lambda: orbit.owner.inbox(kind="conflict"))


def test_macos_gets_as_many_open_files_as_it_allows(monkeypatch):
    granted = []

    def set_limit(_which, limits):
        if limits[0] > 24_576:
            raise ValueError("current limit exceeds maximum limit")
        granted.append(limits[0])

    monkeypatch.setattr(resource, "getrlimit", lambda _which: (256, resource.RLIM_INFINITY))
    monkeypatch.setattr(resource, "setrlimit", set_limit)
    open_files.raise_limit()
    assert granted == [10_240]


@only_postgres
def test_the_first_calls_after_postgres_dropped_its_connections_pass(scout, database_url):
    for text in ("Before the restart", "After the restart"):
        assert scout.result(content=text)["version"] == 1 and scout.search(query=text)["hits"]
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        with psycopg.connect(database_url) as connection:
            connection.execute(f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")


@only_postgres
def test_more_workers_than_postgres_has_connections_for_are_logged(orbit, database_url, caplog):
    with psycopg.connect(database_url) as connection:
        allowed = int(connection.execute("SHOW max_connections").fetchone()[0])
    for workers in (2, allowed // POSTGRES_CONNECTIONS + 1):
        _check_connections(orbit.runtime, workers)
    assert caplog.text.count(f"max_connections is {allowed}") == 1


@pytest.mark.parametrize(
    ("macos", "host", "code", "advised"),
    [
        ("15.3", "192.168.1.20", errno.EHOSTUNREACH, True),
        ("26.0", "[fd00::20]", errno.EHOSTUNREACH, True),
        ("15.3", "studio.local", None, True),
        ("15.3", "192.168.1.20", errno.ECONNREFUSED, False),
        ("15.3", "203.0.113.5", errno.EHOSTUNREACH, False),
        ("14.7", "192.168.1.20", errno.EHOSTUNREACH, False),
        ("", "192.168.1.20", errno.EHOSTUNREACH, False),
    ],
)
def test_a_connection_that_macos_blocks_says_what_to_allow(macos, host, code, advised, monkeypatch):
    def connect(*_address, **_options):
        raise OSError(code, os.strerror(code)) if code else socket.gaierror(socket.EAI_NONAME, "not known")

    # Nothing leaves this process.
    monkeypatch.setattr(socket, "create_connection", connect)
    monkeypatch.setattr(platform, "mac_ver", lambda: (macos, ("", "", ""), "arm64"))
    with Orbit(f"http://{host}:7420", "key", retry_seconds=0) as orbit, pytest.raises(Unreachable) as raised:
        orbit.api.get("/status")
    assert ("Privacy & Security > Local Network" in str(raised.value)) == advised
