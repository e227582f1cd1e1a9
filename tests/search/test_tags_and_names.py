import pytest
from sqlalchemy import update

from app.entries.models import Entry
from app.index.models import IndexedDocument
from app.index.store import read_again


@pytest.fixture
def database():
    return "sqlite"


def titles(owner, query="*", **filters):
    return sorted(hit["title"] for hit in owner.post("/tools/search", query=query, **filters)["hits"])


def test_an_imported_note_is_found_by_its_name_aliases_and_tags(owner):
    notes = {
        "Trips/Harrowgate retreat.md": "# Programme\n\nCoffee first.",
        "one.md": "---\naliases: [Old Mill]\ntags: [vendor/paper]\n---\nRing them.",
        "Ines Falk.md": "---\ntags: contact\n---\n",
        "two.md": "Post it. #Vendor/Ink, #12 a#b `x #code`\n```\n #fenced\n```\n#größe",
        "three.md": "Not the same. #vendors",
    }
    for path, text in notes.items():
        assert owner.request("POST", "/imports", params={"path": path}, content=text).json()["id"]
    for query, title in {"harrowgate": "Programme", "mill": "one", "paper": "one", "falk": "Ines Falk"}.items():
        assert titles(owner, query) == [title]
    assert titles(owner, "contact") == titles(owner, tags="contact") == ["Ines Falk"]
    assert titles(owner, tags="vendor") == ["one", "two"]
    assert titles(owner, tags="#vendor/ink, größe") == ["two"]
    for tag in ("ink", "12", "b", "code", "fenced"):
        assert titles(owner, tags=[tag]) == []


def test_search_follows_a_change_of_tags(owner):
    entry = owner.post("/entries", content="Draft #soon", title="T", tags=["quince"])
    assert (entry["tags"], titles(owner, "quince", tags="soon")) == (["quince"], ["T"])
    owner.patch(f"/entries/{entry['id']}", content="Draft", tags=["medlar"])
    assert (titles(owner, "quince"), titles(owner, tags="soon"), titles(owner, "medlar")) == ([], [], ["T"])


def test_untidy_tags_are_read_alike_when_filed_and_searched(orbit, owner):
    assert owner.post("/entries", content="None", tags=["null"])["tags"] == []
    assert owner.post("/entries", content="Two", tags="a, b")["tags"] == ["a", "b"]
    old = owner.post("/entries", content="Old")["id"]
    with orbit.runtime.database.write() as session:
        for table in (Entry, IndexedDocument):
            session.execute(update(table).filter_by(id=old).values(tags=["a, b", "null"]))
        read_again(session)
    for tags in ("a, b", ["a, b"], ["b", "null"]):
        assert titles(owner, tags=tags) == ["Old", "Two"]
    assert titles(owner, tags=["null"]) == ["None", "Old", "Two"]
