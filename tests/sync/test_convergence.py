"""Whatever is done to a folder, and wherever a sync breaks off, the next whole one makes the project equal to it."""

import os
import random

import pytest

from app.cli.syncing import sending
from orbit_client import Unreachable
from orbit_client.api import Api

SEEDS = int(os.environ.get("ORBIT_TEST_SYNC_SEEDS", "2"))
PATHS = [f"{folder}{name}.md" for folder in ("", "Work/", "Work/Old/", "Diary/") for name in ("a", "b", "Ünï c")]
PRIVATE = "---\nprivate: true\n---\n"


def change(vault, chance):
    there = [path for path in PATHS if (vault.root / path).exists()]
    one, other = chance.choice(there or PATHS), chance.choice(PATHS)
    text = (vault.root / one).read_text() if there else ""
    word = f"w{chance.randrange(10**6)}"
    match chance.choice(["new", "new", "edit", "move", "move", "both", "swap", "copy", "delete", "private", "empty"]):
        case kind if kind == "new" or not there:
            vault.write({other: f"{word} x{word} y{word}"})
        case "edit":
            vault.write({".saving": f"{text} {word}".strip()})
            vault.move(".saving", one)
        case "move":
            vault.move(one, other)
        case "both":
            vault.move(one, other)
            vault.write({other: f"{text} {word}".strip()})
        case "swap" if other in there and other != one:
            for old, new in ((one, ".aside"), (other, one), (".aside", other)):
                vault.move(old, new)
        case "copy":
            vault.write({other: text})
        case "delete":
            (vault.root / one).unlink()
        case "private":
            vault.write({one: text.removeprefix(PRIVATE) if text.startswith(PRIVATE) else PRIVATE + text})
        case "empty":
            vault.write({one: ""})


def break_off(vault, monkeypatch, chance):
    """Before a write reaches the server, or after it did and before its answer came."""
    writes_left, answer_lost, send = chance.randrange(3), chance.random() < 0.5, Api.json

    def failing(api, method, path, **options):
        nonlocal writes_left
        writes_left -= method != "GET"
        if writes_left >= 0 or answer_lost:
            answer = send(api, method, path, **options)
        if writes_left < 0 or path.endswith("/results"):
            raise Unreachable("The connection broke.")
        return answer

    with monkeypatch.context() as patched:
        patched.setattr(Api, "json", failing)
        assert "connection broke" in vault.sync("--write-back", "Orbit", status=1).err


@pytest.mark.parametrize("seed", range(SEEDS))
def test_the_project_ends_equal_to_the_folder(vault, owner, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(sending, "BATCH_STEPS", 2)
    vault.write({"Home.md": "Always here.", ".orbitignore": "Diary/"})
    for _ in range(8):
        for _ in range(chance.randrange(3)):
            for _ in range(4):
                change(vault, chance)
            break_off(vault, monkeypatch, chance)
        for _ in range(chance.randrange(6)):
            change(vault, chance)
        vault.sync()
        texts = {path: file.read_text() for path in ("Home.md", *PATHS) if (file := vault.root / path).exists()}
        wanted = {
            path: (path.rpartition("/")[2].removesuffix(".md"), text.strip())
            for path, text in texts.items()
            if text and not text.startswith(PRIVATE) and not path.startswith("Diary/")
        }
        [folder] = owner.get("/sync/folders")["items"]
        paths = {item[0]: item[1] for item in owner.get(f"/sync/folders/{folder['id']}/items")["items"]}
        entries = [owner.get(f"/entries/{each['id']}") for each in owner.get("/entries")["items"]]
        found = [(paths[each["id"]], (each["title"], each["content"].strip())) for each in entries]
        assert sorted(found) == sorted(wanted.items())
        assert vault.counts().keys() <= {"unchanged", "private", "excluded"}
