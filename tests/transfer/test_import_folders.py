"""Which folder an import takes a folder for, and what it reads from it."""

import shutil

import pytest
from sqlalchemy import func, update

from app.transfer.models import Imported
from tests.transfer.test_import import entries

pytestmark = pytest.mark.parametrize("database", ["sqlite"])
BAKERY = {"terms.md": "Cakes are paid for on order and collected by noon.", "hours.md": "Six to two.", "a.md": "Rye"}


@pytest.fixture
def folder(tmp_path):
    def write(name, notes):
        (tmp_path / name).mkdir(parents=True, exist_ok=True)
        for path, text in notes.items():
            (tmp_path / name / path).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


@pytest.fixture
def counts(orbit, cli):
    return lambda *arguments: cli("import", *arguments, "--json").json["counts"]


def import_by_name(orbit, notes):
    """As release 1.0.0 did."""
    owner = orbit.owner
    for path, text in notes.items():
        owner.request("POST", "/imports", params={"folder": "notes", "path": path}, content=text).raise_for_status()
    with orbit.runtime.database.write() as session:
        session.execute(update(Imported).values(origin=func.substr(Imported.origin, 1, 32), stamp=None))


def test_folders_with_one_name_stay_apart(owner, folder, counts):
    bakery, garage = folder("bakery/notes", BAKERY), folder("garage/notes", BAKERY | {"terms.md": "Net 60."})
    assert [counts(each) for each in (bakery, garage, bakery)] == [{"added": 3}, {"added": 3}, {"unchanged": 3}]
    assert counts(folder("garage/notes", {"terms.md": "Net 90."}) / "terms.md") == {"updated": 1}
    assert counts(bakery.parent) == {"unchanged": 3}
    assert [entries(owner)[ref]["content"] for ref in ("terms", "terms-2")] == [BAKERY["terms.md"], "Net 90."]


def test_a_folder_that_moved_is_known_and_one_that_is_away_is_not_taken_over(folder, counts, tmp_path):
    counts(bakery := folder("bakery/notes", BAKERY))
    bakery.rename(tmp_path / "Moved")
    assert counts(folder("garage/notes", {"terms.md": "Net 60.", "hours.md": "All day", "a.md": "Rye"})) == {"added": 3}
    assert counts(folder("Moved", {"hours.md": "Closed"})) == {"updated": 1, "unchanged": 2}
    assert counts(folder("Moved", {"a.md": "Spelt"})) == {"updated": 1, "unchanged": 2}


def test_a_folder_from_the_same_template_replaces_nothing_unless_it_is_said_to_have_moved(owner, folder, counts, cli):
    counts(bakery := folder("bakery/notes", BAKERY))
    shutil.rmtree(bakery)
    florist = BAKERY | {"terms.md": BAKERY["terms.md"].replace("Cakes", "Roses")}
    assert counts(folder("florist/notes", florist)) == {"added": 3}
    assert entries(owner)["terms"]["content"] == BAKERY["terms.md"]
    copy = folder("laptop/notes", BAKERY | {"a.md": "Spelt"})
    assert str(bakery) in cli("import", copy, "--moved-from", "/mistyped", status=1).err
    assert counts(copy, "--moved-from", bakery) == {"updated": 1, "unchanged": 2}
    assert (counts(copy, "--moved-from", bakery), entries(owner)["a"]["content"]) == ({"unchanged": 3}, "Spelt")


@pytest.mark.parametrize("notes", [BAKERY, {"terms.md": BAKERY["terms.md"]}])
def test_a_folder_known_only_by_its_name_is_told_from_its_namesake(orbit, owner, folder, counts, notes):
    import_by_name(orbit, notes)
    assert counts(folder("garage/notes", {"terms.md": "Net 60."})) == {"added": 1}
    bakery = folder("bakery/notes", notes | {"terms.md": notes["terms.md"].replace("noon", "ten")})
    assert (counts(bakery)["updated"], counts(bakery)) == (1, {"unchanged": len(notes)})
    assert (len(entries(owner)), entries(owner)["terms"]["version"]) == (len(notes) + 1, 2)


def test_a_note_moved_to_another_project_does_not_come_back(owner, folder, counts):
    counts(notes := folder("notes", {"pay.md": "Salaries"}))
    owner.patch(f"/entries/{entries(owner)['pay']['id']}", project="hr")
    assert [counts(notes), counts(folder("notes", {"pay.md": "Raises"}))] == [{"unchanged": 1}, {"updated": 1}]
    assert [(each["project"], each["content"]) for each in entries(owner).values()] == [("hr", "Raises")]
    assert counts(notes, "--project", "other") == {"added": 1}


def test_links_are_not_followed_out_of_the_folder_or_to_what_is_hidden(orbit, folder, counts):
    outside, notes = folder("private", {"key.md": "SECRET"}), folder("notes", {".env": "SECRET", "a.md": "Mine"})
    for name, target in {"b.md": outside / "key.md", "c.md": ".env", "d.md": "b.md", "e": outside}.items():
        (notes / name).symlink_to(target)
    assert counts(notes, "--all") == {"added": 1, "skipped": 3}
    assert "SECRET" not in orbit.stored_text()


def test_what_an_ignore_file_names_is_never_sent(orbit, folder, counts):
    notes = folder("notes", {".orbitignore": "Diary/\n*.pdf\n", "a.md": "Mine", "pay.pdf": "SECRET"})
    folder("notes/Diary", {"monday.md": "SECRET"})
    folder("notes/Work", {".orbitignore": "draft.md", "draft.md": "SECRET", "plan.md": "Ours"})
    (notes / "link.md").symlink_to("Diary/monday.md")
    assert counts(notes) == {"added": 2, "private": 4}
    assert "SECRET" not in orbit.stored_text()


def test_front_matter_is_read_as_it_was_typed(owner, folder, counts):
    titles = ["Issue #5 fix", "#1 fan", "C # sharp", "1.10", "no", "null", "a: b", "To do:", "[WIP] Plan", "[[Link]]"]
    titles += [
        "{{date}}",
        "*Star* & co",
        "&more",
        "!urgent",
        "@home",
        "- dash",
        '"Hi" he said',
        "> 5",
        "50% 🙂",
        "Sad :[",
    ]
    tags = ["#a #b", "[#a, #b]", "a #b", "\n  - #a\n  - '#b'", "[a, b] # comment", "a, b # comment", "# two\n- a\n- b"]
    notes = {f"t{number}.md": f"---\ntitle: {title}\n---\nText" for number, title in enumerate(titles)}
    notes |= {f"g{number}.md": f"---\ntags: {typed}\n---\nText" for number, typed in enumerate(tags)}
    notes["long.md"] = "---\ntitle: Issue #5\n  goes on\nsee: PR #7\nsee: 'it''s' # why\nbody: |\n  a: b #c\n---\nText"
    counts(folder("notes", notes))
    filed = entries(owner)
    assert [filed[f"t{number}"]["title"] for number in range(len(titles))] == titles
    assert [filed[f"g{number}"]["tags"] for number in range(len(tags))] == [["a", "b"]] * len(tags)
    assert filed["long"]["title"] == "Issue #5 goes on"
    assert all(kept in filed["long"]["content"] for kept in ("PR #7", "it's", "a: b #c"))


def test_another_encoding_is_not_filed_as_wrong_letters_and_saving_it_again_mends_that(owner, folder, counts, cli):
    notes = {"ru.md": "Привет, мир".encode("cp1251"), "mixed.md": "Café ".encode() + b"na\xefve"}
    assert "save it as UTF-8" in cli("import", folder("notes", notes)).err
    assert entries(owner) == {}
    counts(folder("notes", {"ru.md": "Привет, мир"}))
    assert [each["name"] for each in owner.get("/files")["items"]] == ["mixed.md"]
    assert entries(owner)["ru"]["content"] == "Привет, мир"
