"""Encrypted backups, a backup that is stopped, and what a restore must not bring back."""

import io
import socket
import subprocess
import zipfile
from contextlib import closing
from datetime import UTC, datetime

import pyrage
import pytest

from app.core.settings import Settings
from app.transfer.restore import restore
from tests.support import needs
from tests.support.api import Api
from tests.support.servers import environment, serving
from tests.transfer.test_backup import empty, save
from tests.web.browser import Site

sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


def test_a_restore_revives_no_access_and_sends_nothing_again(orbit, owner, scout, receiver, database, tmp_path):
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=["needs_you", "briefing"])
    owner.patch("/briefing/schedule", send_at="00:00")
    scout.result(content="Please ratify", trust="authoritative")
    kept, leaked = (owner.post("/keys", name=name) for name in ("kept", "leaked"))
    shares = f"/files/{scout.file_put_text(ref='a', content='a')['id']}/shares"
    share = owner.post(shares)
    with closing(Site(orbit)) as site:
        site.sign_in()
    path = save(orbit, tmp_path / "backup")
    owner.delete(f"/keys/{leaked['id']}")
    owner.delete(f"{shares}/{share['id']}")
    owner.delete(f"/sign-ins/{owner.get('/sign-ins')['items'][0]['id']}")
    with empty(database, tmp_path / "new") as settings:
        restored = restore(settings, path)
        assert (restored.revoked_since, restored.withheld_notices) == (["leaked"], 1)
        with serving(settings, lambda: datetime.now(UTC)) as new:
            answers = [
                Api(new.http, key["key"]).request("POST", "/tools/table_list", json={}) for key in (kept, leaked)
            ]
            answers.append(new.http.get(share["url"].removeprefix(orbit.url)))
            assert ([each.status_code for each in answers], new.owner.get("/sign-ins")["items"]) == (
                [200, 401, 404],
                [],
            )
            new.sweep("send_morning_edition")
            assert "'pending'" not in new.stored_text()
    (orbit.home / "revocations.log").unlink()
    elsewhere = restore(Settings(home=tmp_path / "elsewhere"), path)
    assert (elsewhere.revoked_since, "leaked" in elsewhere.working_keys) == (None, True)


@sqlite_only
def test_an_encrypted_backup_is_an_age_file_that_only_its_key_opens_or_replaces(
    orbit, scout, cli, tmp_path, monkeypatch
):
    scout.file_put_text(ref="pay", content="Salaries")
    path, key, other = tmp_path / "out/orbit.age", tmp_path / "backup.key", tmp_path / "other.key"
    assert ["Made the key" in cli("backup", path, "--key-file", key).err for _night in range(2)] == [True, False]
    assert (list(path.parent.iterdir()), key.stat().st_mode & 0o777) == ([path], 0o600)
    whole, identity = path.read_bytes(), pyrage.x25519.Identity.from_str(key.read_text().split()[-1])
    assert b"Salaries" not in whole
    with zipfile.ZipFile(io.BytesIO(pyrage.decrypt(whole, [identity]))) as archive:
        assert archive.testzip() is None
    assert "is encrypted" in cli("backup", path, status=1).err
    assert "orbit-new.age" in cli("backup", path, "--key-file", other, status=1).err
    assert "not an age key" in cli("backup", path, "--key-file", orbit.home / "owner.key", status=1).err
    assert path.read_bytes() == whole

    monkeypatch.setenv("ORBIT_HOME", str(tmp_path / "new"))
    (cut := tmp_path / "cut").write_bytes(whole[:-1])
    assert "--key-file" in cli("restore", path, status=1).err
    for file, key_file in ((path, other), (cut, key)):
        assert "cannot be decrypted" in cli("restore", file, "--key-file", key_file, status=1).err
    assert not (tmp_path / "new").exists()
    assert "files: 1" in cli("restore", path, "--key-file", key).out


def test_a_backup_that_is_told_to_stop_leaves_nothing(home, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        command = [needs.program("orbit"), "backup", tmp_path / "out/orbit.age", "--key-file", tmp_path / "key"]
        settings = {"url": f"http://127.0.0.1:{server.getsockname()[1]}", "key": "orbit_any"}
        with subprocess.Popen(command, env=environment(home, **settings)) as process, server.accept()[0]:
            assert any(home.iterdir()) and any((tmp_path / "out").iterdir())
            process.terminate()
            assert process.wait() == 143
    assert [*home.iterdir(), *(tmp_path / "out").iterdir()] == []


@sqlite_only
def test_no_exported_name_holds_a_control_character(owner, scout):
    scout.result(content="Text", title="a\x9b31mb")
    owner.post("/decisions", text="c\x9b2Jd")
    with zipfile.ZipFile(io.BytesIO(owner.request("GET", "/export").content)) as archive:
        assert [name.rpartition("/")[2] for name in archive.namelist()] == ["a_31mb.md", "c_2Jd.md"]
