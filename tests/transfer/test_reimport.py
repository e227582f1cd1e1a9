"""Importing an export."""

import re
from contextlib import contextmanager

import pytest

from app.core.settings import Settings
from tests.files.samples import upload
from tests.support.servers import serving

_OF_ENTRIES = (
    "project",
    "ref",
    "title",
    "trust",
    "kind",
    "tags",
    "author",
    "status",
    "content",
    "reasoning",
    "created_at",
)
_OF_DECISIONS = ("text", "rationale", "scope", "source", "status", "author", "expires_at")


@pytest.fixture
def export(orbit, owner, scout, cli, tmp_path):
    old = scout.result(content="Seats cost 40.", project="sales")
    why = "Asked: twice #1\n\n" * 2000
    scout.result(
        content="Seats cost 45.",
        title="1.10",
        ref="seats",
        project="sales",
        trust="conclusion",
        reasoning=why,
        tags=["no"],
        supersedes=old["id"],
    )
    owner.delete(f"/entries/{scout.result(content='Stale', project='hr')['id']}")
    owner.post("/entries", content="---\nWe bill in euros.", trust="authoritative", project="*")
    owner.patch(f"/decisions/{owner.post('/decisions', text='Ship on Fridays.')['id']}", status="closed")
    owner.post("/decisions", text="Quote net.", scope="project:sales", rationale="Tax", expires_at="2099-01-01")
    scout.decide(text="All must obey.", scope="all")
    scout.file_put_text(ref="draft.md", content="An agent's draft", project="hr")
    owner.delete(f"/files/{upload(scout, b'old', 'old.key', project='sales')['id']}")
    cli("export", tmp_path / "out")
    return tmp_path / "out"


@contextmanager
def another(orbit, home, monkeypatch):
    with serving(Settings(home=home, listen_port=0, embedding_model="none"), orbit.clock) as other:
        monkeypatch.setenv("ORBIT_HOME", str(home))
        yield other.owner


def vault_of(owner):
    listed = [
        each for state in ("active", "archived", "superseded") for each in owner.get("/entries", status=state)["items"]
    ]
    files = [each for archived in (True, False) for each in owner.get("/files", archived=archived)["items"]]
    return (
        sorted(repr([owner.get(f"/entries/{each['id']}")[name] for name in _OF_ENTRIES]) for each in listed),
        sorted(repr([each[name] for name in _OF_DECISIONS]) for each in owner.get("/decisions")["items"]),
        sorted((each["project"], each["name"], each["sha256"], bool(each["archived_at"])) for each in files),
    )


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("release", ["this", "1.0.0"])
def test_everything_comes_back_as_what_it_was(orbit, owner, export, cli, tmp_path, monkeypatch, release):
    if release == "1.0.0":
        (export / ".orbit-export").rmdir()
        for note in export.rglob("*.md"):
            note.write_text(re.sub(r"(?m)^project: .*\n", "", note.read_text()))
    with another(orbit, tmp_path / "new", monkeypatch) as new:
        assert cli("import", export, "--json").json["counts"] == {"added": 9}
        assert vault_of(new) == vault_of(owner)
        assert [item["title"] for item in new.inbox()] == ["All must obey."]
        for part in (export, export / "sales", export / "hr/archived/entries"):
            assert set(cli("import", part, "--json").json["counts"]) == {"unchanged"}


def test_the_workspace_that_wrote_it_gets_no_copies_and_nothing_is_revived(owner, scout, export, cli):
    owner.delete(f"/files/{owner.get('/files')['items'][0]['id']}")
    scout.result(content="Seats cost 50.", ref="seats", project="sales", trust="conclusion")
    before = vault_of(owner)
    cli("import", export)
    assert vault_of(owner) == before
    for name, old in (("sales/entries/1.10.md", "cost 45"), ("general/entries/---.md", "in euros")):
        (export / name).write_text((export / name).read_text().replace(old, "anew"))
    assert "differs from every version" in cli("import", export, status=1).err
    texts = {owner.get(f"/entries/{each['id']}")["content"] for each in owner.get("/entries")["items"]}
    assert texts == {"Seats cost 50.", "---\nWe bill anew."}
    cli("import", export / "hr", "--project", "copy")
    assert [each["title"] for each in owner.get("/entries", project="copy", status="archived")["items"]] == ["Stale"]
