"""Backups and exports when something is wrong: lost bytes, a file in the way, a database that takes no writes."""

import os
import zipfile
from contextlib import contextmanager

import pytest
from sqlalchemy import event

from app.core.settings import Settings
from app.transfer.archive import verified
from tests.files.samples import upload
from tests.support.api import refusal
from tests.support.servers import serving

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def lost_in(path):
    with verified(path) as archive:
        return len(archive.manifest.lost_blobs)


def blob(orbit, stored):
    return next(orbit.home.rglob(f"{stored['sha256']}*"))


def open_to_others(folder):
    return [path for path in (folder, *folder.rglob("*")) if path.stat().st_mode & 0o077]


@contextmanager
def configured(engine, statement):
    """Every connection of the engine runs the statement first."""

    def configure(connection, _record):
        connection.execute(statement)
        connection.commit()

    engine.dispose()
    event.listen(engine, "connect", configure)
    yield
    event.remove(engine, "connect", configure)
    engine.dispose()


@sqlite_only
def test_a_backup_that_lacks_bytes_never_replaces_one_that_has_them(orbit, scout, cli, tmp_path):
    first, path = upload(scout, b"one", "one"), tmp_path / "out/orbit.zip"
    cli("backup", path)
    cli("backup", path)
    good, second = path.read_bytes(), upload(scout, b"two", "two")
    blob(orbit, first).unlink()
    for _night in range(2):
        assert "orbit-incomplete.zip" in cli("backup", path, status=1).err
    blob(orbit, second).write_bytes(b"rot")
    cli("backup", path, status=1)
    lost = {each.name: lost_in(each) for each in path.parent.iterdir()}
    assert (path.read_bytes(), lost) == (good, {"orbit.zip": 0, "orbit-incomplete.zip": 1, "orbit-incomplete-2.zip": 2})


@sqlite_only
def test_a_backup_replaces_no_other_file_nor_another_workspaces_backup(orbit, cli, tmp_path):
    with zipfile.ZipFile(thesis := tmp_path / "thesis.docx", "w") as document:
        document.writestr("word/document.xml", "Years of work")
    with serving(Settings(home=tmp_path / "other", listen_port=0, embedding_model="none")) as other:
        (theirs := tmp_path / "orbit.zip").write_bytes(other.owner.request("GET", "/backup").content)
    for path, cause in ((thesis, "not an Orbit backup"), (theirs, "another workspace")):
        before = path.read_bytes()
        assert cause in cli("backup", path, status=1).err
        assert path.read_bytes() == before
    (tmp_path / "from-mktemp").touch()
    cli("backup", tmp_path / "from-mktemp")


@sqlite_only
def test_an_export_that_lacks_bytes_fails_and_keeps_the_earlier_copies(orbit, scout, cli, tmp_path):
    gone, rotten = upload(scout, b"gone", "gone"), upload(scout, b"rotten", "rotten")
    cli("export", tmp_path / "out")
    blob(orbit, gone).unlink()
    blob(orbit, rotten).write_bytes(b"rotted")
    missing = cli("export", tmp_path / "out", "--overwrite", "--json", status=1).json["missing"]
    assert [(tmp_path / "out" / name).read_bytes() for name in missing] == [b"gone", b"rotten"]


@sqlite_only
def test_an_export_and_a_restore_are_private(orbit, scout, cli, tmp_path, monkeypatch):
    scout.result(content="Salaries")
    stored, before = upload(scout, b"\0bytes"), os.umask(0o022)
    try:
        (tmp_path / "out").mkdir()
        cli("export", tmp_path / "out")
        assert open_to_others(tmp_path / "out") == []
        (note := tmp_path / "out/general/entries/Salaries.md").unlink()
        (tmp_path / "elsewhere").write_text("Untouched")
        note.symlink_to(tmp_path / "elsewhere")
        cli("export", tmp_path / "out", "--overwrite")
        assert (open_to_others(tmp_path / "out"), (tmp_path / "elsewhere").read_text()) == ([], "Untouched")
        blob(orbit, stored).unlink()
        upload(scout, b"\0more", "more")
        cli("backup", tmp_path / "backup", status=1)
        monkeypatch.setenv("ORBIT_HOME", str(tmp_path / "new"))
        assert "lacks 1" in cli("restore", tmp_path / "backup", status=1).err
        assert open_to_others(tmp_path / "new") == []
    finally:
        os.umask(before)


def test_a_read_only_database_is_not_ready_but_is_backed_up_and_exported(orbit, scout, cli, database, tmp_path):
    upload(scout, b"\0bytes")
    scout.table_write(table_ref="log", rows=[{"line": number} for number in range(501)])
    statement = "PRAGMA query_only=ON" if database == "sqlite" else "SET default_transaction_read_only = on"
    with configured(orbit.runtime.database.engine, statement):
        assert (orbit.http.get("/readyz").status_code, refusal(scout.result, content="New").status) == (503, 503)
        assert cli("backup", tmp_path / "backup", "--json").json["blobs"] == 1
        cli("export", tmp_path / "out")
    assert (tmp_path / "out/general/tables/log.csv").read_text().split() == ["line", *map(str, range(501))]
    assert orbit.http.get("/readyz").status_code == 200


@sqlite_only
def test_a_full_database_is_not_ready_though_a_few_bytes_still_fit(orbit, scout, cli, tmp_path):
    with configured(orbit.runtime.database.engine, "PRAGMA max_page_count=1"):
        assert refusal(scout.result, content="word " * 100_000).status == 503
        assert orbit.http.get("/readyz").status_code == 503
        cli("backup", tmp_path / "backup")
    assert orbit.http.get("/readyz").status_code == 200


@sqlite_only
def test_an_empty_project_does_not_export_them_all(owner):
    assert owner.request("GET", "/export?project=").status_code == 422
