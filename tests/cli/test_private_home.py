import os

import pytest

from app.core.home import exposed_in
from app.core.migrate import _copy_aside
from tests.support.servers import serving


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def open_to_others(home):
    return {path.name for path in home.iterdir() if path.stat().st_mode & 0o077} - {"server.url", "server.lock"}


def test_nothing_that_orbit_writes_in_a_shared_folder_is_readable_by_others(settings, clock):
    settings.sqlite_path.unlink()
    settings.home.chmod(0o755)
    (settings.home / "mine.txt").touch()
    with serving(settings, clock) as orbit:
        orbit.agent("scout").file_put_text(ref="a.txt", content="salary")
        _copy_aside(settings.sqlite_path, "0001")
        assert {"orbit.db-wal", "orbit.db-shm", "blobs"} <= {path.name for path in settings.home.iterdir()}
        assert open_to_others(settings.home) == {"mine.txt"}
    assert settings.home.stat().st_mode & 0o777 == 0o755


def test_doctor_names_a_home_that_was_left_open_and_a_start_closes_it(cli, settings, clock, monkeypatch):
    monkeypatch.setenv("ORBIT_EMBEDDING_MODEL", "none")
    with serving(settings, clock):
        pass
    (settings.home / "orbit-schema-0009.db").touch()
    for path in (settings.home, settings.sqlite_path):
        path.chmod(0o755)
    found = cli("doctor", "--json", status=1).json["checks"][0]
    assert found["verdict"] == "problem" and "orbit.db" in found["detail"] and "orbit-schema-0009" in found["detail"]
    with serving(settings, clock):
        assert (open_to_others(settings.home), exposed_in(settings.home)) == (set(), [])
    assert settings.home.stat().st_mode & 0o777 == 0o700
