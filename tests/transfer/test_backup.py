import io
import json
import zipfile
from contextlib import contextmanager, nullcontext

import pytest
from sqlalchemy import text

from app.core.errors import CannotStart, Conflict, Invalid
from app.core.settings import Settings
from app.core.storage.columns import Base
from app.main import open_runtime
from app.transfer import backup as backups
from app.transfer.archive import RESTORED_AT
from app.transfer.restore import restore
from tests.files.samples import download, on_disk, pdf, upload
from tests.support.api import Agent, Api, refusal
from tests.support.databases import postgres_database
from tests.support.servers import serving
from tests.transfer.workspace import fill_every_table

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])
# These number commits, which each database does in its own way.
_PER_DATABASE = {("feed", "position"), ("search_documents", "stamp")}


@contextmanager
def empty(database, home):
    with postgres_database() if database == "postgresql" else nullcontext() as url:
        yield Settings(home=home, database_url=url, listen_port=0, embedding_model="none")


def save(orbit, path):
    path.write_bytes(orbit.owner.request("GET", "/backup").raise_for_status().content)
    return path


def contents(runtime):
    with runtime.database.read() as session:
        return {
            table.name: sorted(
                json.dumps({k: v for k, v in row.items() if (table.name, k) not in _PER_DATABASE}, default=repr)
                if table.name != "table_rows"
                else json.dumps(dict(row) | {"compared": sorted(row["compared"].items())})
                for row in session.execute(table.select()).mappings()
                if row.get("name") != RESTORED_AT
            )
            for table in Base.metadata.sorted_tables
            if not table.info.get("derived")
        }


@sqlite_only
def test_from_sqlite_to_postgres_and_back_every_table_is_equal_and_goes_on_working(orbit, mac, receiver, tmp_path):
    filled = fill_every_table(orbit, mac, receiver)
    with orbit.runtime.database.write() as session:
        session.execute(text("UPDATE outbox SET state = 'delivered'"))
    path, expected, blobs = save(orbit, tmp_path / "backup"), contents(orbit.runtime), on_disk(orbit.home)
    empty_tables = [name for name, rows in expected.items() if not rows]
    assert not empty_tables, f"fill_every_table must give these a row: {empty_tables}"
    expected |= {"sign_in_links": [], "oauth_requests": []}
    for database in ("postgresql", "sqlite"):
        with empty(database, tmp_path / database) as settings:
            restore(settings, path)
            with open_runtime(settings) as runtime:
                assert contents(runtime) == expected
                assert on_disk(settings.home) == blobs
                path.write_bytes(b"".join(backups.backup(runtime)))
            with serving(settings, orbit.clock) as moved:
                again = Agent(Api(moved.http, filled.scout.key), "scout")
                assert Api(moved.http, orbit.owner.key).get("/keys") == moved.owner.get("/keys")
                assert again.read(ref="pricing", version=1)["content"] == "The seat price is €40\u2028"
                assert again.table_get(table_ref="leads", where={"stage": "WON"})["total"] == 1
                assert download(again.api, filled.file, version=1).content == b"\0first"
                assert moved.http.get(filled.share).content == pdf("Quarterly forecast")
                assert again.start()["active_decisions"][0]["text"] == "Ship on Fridays."
                assert again.result(ref="pricing", content="The harbour forecast")["version"] == 3
                assert {hit["kind"] for hit in again.search(query="harbour forecast")["hits"]} == {
                    "report",
                    "table",
                    "file",
                }
                filled.chat.orbit = moved
                assert filled.chat.works(filled.chat.refresh(filled.tokens))
                assert again.mac_call(call_id=filled.mac_call_id)["status"] == "succeeded"
                conflict, *others = moved.owner.inbox(kind="conflict")
                moved.owner.resolve(conflict, "keep_both")
                assert moved.owner.inbox(kind="conflict") == others


def test_a_backup_shows_one_moment_whatever_happens_while_it_is_read(orbit, scout, tmp_path, monkeypatch):
    monkeypatch.setattr("app.transfer.zipping._SENT_AT_ONCE", 1)
    file = upload(scout, b"\0secret")
    orbit.work()
    expected, chunks = contents(orbit.runtime), backups.backup(orbit.runtime)
    first = next(chunks)
    scout.table_write(table_ref="late", rows=[{"a": 1}])
    monkeypatch.setattr(orbit.runtime.database, "_finish_purge", lambda: None)
    orbit.owner.delete(f"/files/{file['id']}", purge=True)
    orbit.work()
    (tmp_path / "backup").write_bytes(first + b"".join(chunks))
    orbit.work()
    assert on_disk(orbit.home) == []
    with empty("sqlite", tmp_path / "new") as settings:
        restore(settings, tmp_path / "backup")
        with open_runtime(settings) as runtime:
            assert (contents(runtime), on_disk(settings.home)) == (expected, [b"\0secret"])


@sqlite_only
def test_a_damaged_archive_is_refused_before_anything_is_written(orbit, scout, tmp_path):
    upload(scout, b"\0bytes")
    whole = save(orbit, tmp_path / "backup").read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 97)]
    for damaged in [b"", b"notes", whole[:-1], whole[: len(whole) // 2], whole + b"\n", *flipped]:
        (tmp_path / "backup").write_bytes(damaged)
        with pytest.raises(Invalid, match="damaged"):
            restore(Settings(home=tmp_path / "new"), tmp_path / "backup")
    assert not (tmp_path / "new").exists()


@sqlite_only
def test_an_archive_from_a_newer_orbit_is_refused(orbit, tmp_path):
    with orbit.runtime.database.write() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Invalid, match="newer version"):
        restore(Settings(home=tmp_path / "new"), save(orbit, tmp_path / "backup"))


def test_restoring_needs_a_stopped_server_and_a_database_without_work(settings, tmp_path, database):
    with serving(settings) as orbit:
        orbit.agent("scout").result(content="Mine")
        with pytest.raises(CannotStart, match=r"Stop it first"):
            restore(settings, save(orbit, tmp_path / "backup"))
    with pytest.raises(Conflict, match="not empty"):
        restore(settings, tmp_path / "backup")
    with empty(database, tmp_path / "new") as started_once:
        with serving(started_once) as unused:
            key = unused.owner.key
        restore(started_once, tmp_path / "backup")
        with serving(started_once) as restored:
            assert Api(restored.http, key).get("/entries")["items"][0]["title"] == "Mine"


def test_a_restore_that_fails_at_the_end_can_be_run_again(orbit, scout, database, tmp_path):
    upload(scout, b"\0bytes")
    path = save(orbit, tmp_path / "backup")
    with empty(database, tmp_path / "new") as settings:
        (settings.home / "blobs").mkdir(parents=True)
        (settings.home / "blobs/incoming").touch()
        with pytest.raises(Exception, match="file store is unavailable"):
            restore(settings, path)
        (settings.home / "blobs/incoming").unlink()
        assert restore(settings, path).blobs == 1


@sqlite_only
def test_the_commands_save_a_private_file_and_load_it(orbit, scout, cli, tmp_path, monkeypatch):
    scout.result(content="Mine")
    assert "entries: 1" in cli("backup", tmp_path / "nightly/orbit.zip").out
    assert [(path.name, path.stat().st_mode & 0o777) for path in (tmp_path / "nightly").iterdir()] == [
        ("orbit.zip", 0o600)
    ]
    assert orbit.owner.key.encode() not in (tmp_path / "nightly/orbit.zip").read_bytes()
    monkeypatch.setenv("ORBIT_HOME", str(tmp_path / "new"))
    assert "No such file" in cli("restore", tmp_path / "none", status=1).err
    assert "entries: 1" in cli("restore", tmp_path / "nightly/orbit.zip").out


@sqlite_only
def test_lost_bytes_are_reported_and_the_rest_is_saved(orbit, scout, cli, tmp_path):
    hashes = [upload(scout, data, data.decode())["sha256"] for data in (b"gone", b"rotten", b"fine")]
    next(orbit.home.rglob(f"{hashes[0]}*")).unlink()
    next(orbit.home.rglob(f"{hashes[1]}*")).write_bytes(b"rotted")
    assert "lacks 2" in cli("backup", tmp_path / "backup", status=1).err
    assert sorted(restore(Settings(home=tmp_path / "new"), tmp_path / "backup").lost_blobs) == sorted(hashes[:2])
    assert on_disk(tmp_path / "new") == [b"fine"]


@sqlite_only
def test_only_the_owner_gets_a_backup_and_any_zip_tool_opens_it(scout, owner):
    assert [refusal(scout.api.get, path).status for path in ("/backup", "/export", "/imports")] == [403] * 3
    with zipfile.ZipFile(io.BytesIO(owner.request("GET", "/backup").content)) as archive:
        assert (archive.testzip(), json.loads(archive.read("manifest.json"))["format"]) == (None, 1)
