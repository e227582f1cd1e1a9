import os
import shutil
import subprocess
import sys

import pytest

from app.cli.commands import service, sync
from app.cli.service_files import Systemd
from app.cli.syncing import planning, scanning
from tests.support import needs
from tests.support.api import refusal
from tests.support.clock import eventually
from tests.support.servers import environment
from tests.sync.conftest import Vault

PRICES = "The harbour contract costs 40 euros a seat, and is renewed every March."


@pytest.fixture
def database():
    return "sqlite"


def test_edits_renames_and_deletions_keep_an_entry_and_its_history(vault, owner, scout, orbit):
    vault.write({"Prices.md": PRICES, "Plan.md": "Open in May.", "Deck.pdf": b"%PDF-1.4 broken", "a.png": b"x"})
    assert vault.counts("--dry-run", "--project", "shop") == {"added": 3}
    assert "Open in May" not in orbit.stored_text() and not owner.get("/sync/folders")["items"]
    assert vault.counts("--project", "shop") == {"added": 3}
    prices, plan = (vault.entries(project="shop")[title]["id"] for title in ("Prices", "Plan"))
    vault.write({"Plan.md": "Open in May.\r\n\r\n"})
    vault.move("Prices.md", "Clients/Rates.md")
    vault.move("Deck.pdf", "Clients/Slides.pdf")
    vault.write({"Clients/Rates.md": PRICES.replace("40", "45")})
    vault.sync()
    assert {title: (each["id"], each["version"]) for title, each in vault.entries().items()} == {
        "Rates": (prices, 2),
        "Plan": (plan, 1),
    }
    assert [(each["name"], each["version"]) for each in owner.get("/files")["items"]] == [("Slides.pdf", 1)]
    assert "40 euros" in scout.read(id=prices, version=1)["content"]

    dated = vault.entries()["Rates"]["updated_at"]
    vault.sync("--trust", "conclusion")
    assert [vault.entries()["Rates"][name] for name in ("trust", "updated_at")] == ["conclusion", dated]
    owner.patch(f"/entries/{prices}", trust="authoritative")
    assert vault.counts("--trust", "conclusion") == {"unchanged": 3}

    owner.delete(f"/entries/{prices}")
    for name in ("Plan.md", "Clients/Rates.md"):
        vault.move(name, f".trash/{name}")
    assert vault.counts()["archived"] == 1 and not vault.entries()
    vault.write({"Plan.md": "Open in June.", "Clients/Rates.md": "Now 50."})
    assert vault.counts() == {"revived": 1, "left": 1, "unchanged": 1}
    assert [each["id"] for each in vault.entries().values()] == [plan]
    owner.delete(f"/entries/{plan}", purge=True)
    vault.sync()
    assert not vault.entries()


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_no_agent_reads_any_version_of_a_withdrawn_note(vault, owner, scout, monkeypatch):
    monkeypatch.setattr(scanning, "_SETTLED_NS", 0)
    names = ("flagged", "broken", "ignored", "option", "moved", "deleted")
    vault.write({f"{name}.md": f"zebra {name} one" for name in names} | {"open.md": "[[flagged]] [[option]]"})
    vault.write({"option.pdf": b"%PDF-1.4 zebra"})
    vault.sync()
    vault.write({f"{name}.md": f"zebra {name} two" for name in names})
    vault.sync()
    ids = {title: each["id"] for title, each in vault.entries().items()}
    (vault.root / "deleted.md").unlink()
    vault.sync()
    vault.write(
        {
            "flagged.md": "---\r\nPrivate: True # mine\r\n---\r\nzebra".encode("utf-16"),
            "broken.md": "---\ntags: [a\nprivate: true\n---\nzebra",
            ".orbitignore": "\ufeffDiary/\r\n/i*.md\r\ndeleted.md\r\n!Diary/moved.md\r\n",
        }
    )
    vault.move("moved.md", "Diary/moved.md")
    assert vault.counts("--exclude", "option.*") == {"withdrawn": 7, "unchanged": 1}
    assert vault.counts() == {"excluded": 4, "private": 2, "unchanged": 1}
    for name in names:
        assert {refusal(scout.read, id=ids[name], version=version).status for version in (None, 1, 2)} == {404}
    assert not scout.search(query="zebra")["hits"] and scout.read(id=ids["open"])["links"] == []
    assert {each["title"] for each in scout.list(what="changes")["items"]} == {"open"}

    vault.write({"flagged.md": "Nothing personal."})
    assert vault.counts("--no-exclude") == {"revived": 2, "added": 1, "excluded": 2, "private": 1, "unchanged": 1}
    assert scout.read(id=ids["option"], version=1)["content"] == "zebra option one"
    assert [each["id"] for each in scout.read(id=ids["option"])["backlinks"]] == [ids["open"]]
    assert vault.entries()["flagged"]["version"] == 1 and len(owner.get("/files")["items"]) == 1


def test_it_takes_over_an_import_and_a_second_import_applies_trust(vault, cli, monkeypatch):
    monkeypatch.setattr(scanning, "_SETTLED_NS", 0)
    vault.write({"a.md": PRICES, "sub/b.md": "Bee.", "c.md": "Sea.", "d.md": "Mine."})
    cli("import", vault.root)
    assert cli("import", vault.root, "--trust", "conclusion", "--json").json["counts"] == {"updated": 4}
    before = vault.entries(trust="conclusion")
    vault.write({"d.md": "---\nprivate: true\n---\nMine."})
    vault.move("a.md", "sub/e.md")
    (vault.root / "c.md").unlink()
    assert vault.counts() == {"withdrawn": 1, "archived": 1, "moved": 1, "unchanged": 1}
    assert vault.counts() == {"private": 1, "unchanged": 2}
    assert cli("import", vault.root, "--json").json["counts"] == {"skipped": 1}
    after = vault.entries(trust="conclusion")
    assert {title: each["id"] for title, each in after.items()} == {"e": before["a"]["id"], "b": before["b"]["id"]}


def test_what_cannot_be_seen_is_not_archived(vault, tmp_path, monkeypatch):
    vault.write({"a.md": "Ay.", "b.md": "Bee.", "c.md": "Sea.", "d.md": "Dee."})
    vault.sync()
    vault.root.rename(tmp_path / "away")
    assert "is missing" in vault.sync(status=1).err
    vault.root.mkdir()
    assert "is empty" in vault.sync("--write-back", "Orbit", status=1).err and not os.listdir(vault.root)
    vault.write({"stray.md": "Another disk."})
    assert "none of the notes" in vault.sync(status=1).err
    shutil.rmtree(vault.root)
    (tmp_path / "away").rename(vault.root)

    def opening(path, *arguments):
        if str(path).endswith("b.md"):
            raise PermissionError(13, "Permission denied")
        return open(path, *arguments)

    def editor_finishes(_seconds):
        vault.write({"a.md": "Ay, saved."})

    (vault.root / "a.md").unlink()
    vault.move("c.md", ".c.md.icloud")
    vault.write({"b.md": "Bee two.", "d.md": "Dee two."})
    with monkeypatch.context() as patched:
        patched.setattr(scanning, "open", opening, raising=False)
        patched.setattr(planning, "GRACE_SECONDS", 60)
        patched.setattr(sync, "time", type("Clock", (), {"sleep": editor_finishes}))
        assert vault.sync(status=1).json["counts"] == {"updated": 2, "failed": 1, "skipped": 1}
    assert {title: each["version"] for title, each in vault.entries().items()} == {"a": 2, "b": 1, "c": 1, "d": 2}
    for file in vault.root.iterdir():
        file.unlink()
    assert vault.counts("--archive-missing") == {"archived": 4}


def test_a_folder_is_itself_whatever_its_name(vault, tmp_path, cli, owner):
    other = Vault(tmp_path / "work/Notes", cli, owner)
    for each in (vault, other):
        each.write({"README.md": "From the template.", "Rules.md": "Be kind.", "Own.md": f"In {each.root}."})
        assert each.counts() == {"added": 3}
    vault.root = vault.root.rename(tmp_path / "Renamed")
    vault.write({"Own.md": "Edited."})
    assert vault.counts() == {"updated": 1, "unchanged": 2}
    was, other.root = other.root, shutil.copytree(other.root, tmp_path / "Copy")
    shutil.rmtree(was)
    other.write({"Own.md": "Edited too.", "sub/x.md": "Ex."})
    assert "--moved-from" in other.sync(status=1).err
    assert other.counts("--moved-from", was) == {"updated": 1, "added": 1, "unchanged": 2}
    assert "lies in" in cli("sync", other.root / "sub", status=1).err


def test_write_back_never_overwrites_an_edit_nor_reads_its_own_files(vault, scout, owner):
    vault.write({"Orbit/Mine.md": "My own note."})
    assert "must be a subfolder" in vault.sync("--write-back", "../out", status=1).err
    first = scout.result(ref="digest", title="../Digest: <today>", content="One.")
    second = scout.result(title="Leads", content="Two.")

    def written():
        vault.sync("--write-back", "Orbit")
        return {file.read_text().split("\n")[-2]: file for file in (vault.root / "Orbit").glob("*(*.md")}

    assert written().keys() == {"One.", "Two."}
    scout.result(ref="digest", content="Three.")
    owner.delete(f"/entries/{second['id']}")
    [edited] = written().values()
    edited.write_text("The owner's words.\n")
    scout.result(ref="digest", content="Four.")
    assert written().keys() == {"The owner's words.", "Four."}
    assert [file.name for file in vault.root.iterdir()] == ["Orbit"]
    written()["Four."].rename(vault.root / "Kept.md")
    assert written().keys() == {"The owner's words."}
    assert vault.counts() == {"unchanged": 1}
    assert {each["id"] for each in vault.entries().values()} == {first["id"], vault.entries()["Mine"]["id"]}


def test_a_watch_follows_saves_and_a_folder_that_was_away(vault, scout, home, tmp_path):
    vault.write({"a.md": "Ay."})
    log, command = tmp_path / "log", [needs.program("orbit"), "sync", vault.root, "--watch", "--write-back", "Orbit"]
    scout.result(title="Leads", content="Two.")
    with log.open("w") as out, subprocess.Popen(command, env=environment(home), stdout=out, stderr=out) as process:
        try:
            eventually(lambda: "Watching" in log.read_text(), seconds=60)
            vault.root.rename(tmp_path / "away")
            eventually(lambda: "is missing" in log.read_text(), seconds=60)
            (tmp_path / "away").rename(vault.root)
            vault.write({"new/b.md": "A quokka."})
            eventually(lambda: scout.search(query="quokka")["hits"], seconds=60)
        finally:
            process.terminate()
    assert vault.entries().keys() == {"a", "b", "Leads"} and list(vault.root.glob("Orbit/Leads*.md"))


def test_each_folder_has_a_service_of_its_own(vault, cli, monkeypatch):
    monkeypatch.setattr(service, "service_manager", Systemd)
    monkeypatch.setattr(sys, "argv", ["/opt/orbit"])
    monkeypatch.setattr("app.cli.service_files._run", lambda *command: (0, ""))
    cli("service", "install", "--sync", vault.root, "--project", "Shop", "--exclude", "$x%/")
    [unit] = Systemd().path.parent.glob("orbit-sync-*.service")
    assert f'"sync" "{vault.root}" "--watch" "--project=shop" "--exclude=$$x%%/"\n' in unit.read_text()
    assert "is missing" in cli("service", "install", "--sync", vault.root / "typo", status=1).err
    cli("service", "uninstall", "--sync", vault.root)
    assert not unit.exists()


def test_odd_names_and_texts_come_to_rest(vault, owner, tmp_path):
    names = [" lead.md", "null.md", "two  spaces .md", "Cafe\u0301.md", "100% #1?.MD", "a\nb.md", "???.md", "日記.txt"]
    vault.write({name: f"Note {number}." for number, name in enumerate([*names, os.fsdecode(b"\xff.md")])})
    vault.write(
        {"null/json.md": '{"a": 1}', "bare.md": "---\ntags:\n---\n", "binary.md": b"\0\1" * 50, " x .pdf": b"%PDF"}
    )
    vault.write({"dated.md": "---\ndate: 9999-12-31\n---\nLater.", "maybe.md": "---\nprivate: for now\n---\nMine."})
    os.utime(vault.root / "null.md", (-5, -5))
    (tmp_path / "outside.md").write_text("Not in the folder.")
    (vault.root / "link.md").symlink_to(tmp_path / "outside.md")
    os.mkfifo(vault.root / "pipe.md")
    assert vault.counts() == {"added": 13, "private": 1, "skipped": 1}
    assert vault.counts() == {"unchanged": 13, "private": 1, "skipped": 1}
    vault.write({"binary.md": "Text now.", "null.md": b"\0\2" * 50})
    assert vault.counts()["updated"] == 2
    assert vault.counts("--dry-run").keys() == {"unchanged", "private", "skipped"}
    assert "null" not in vault.entries() and "binary" in vault.entries()
    assert {each["name"] for each in owner.get("/files")["items"]} == {"null.md", "x .pdf"}
