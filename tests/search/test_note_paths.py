import tarfile

from sqlalchemy import select, update

from app.core.settings import Settings
from app.entries.models import Entry
from app.index.models import IndexedDocument
from app.index.store import read_again
from app.transfer.models import Imported
from tests.compatibility.releases import FOLDER
from tests.search.test_tags_and_names import titles
from tests.support.servers import serving


def test_symbols_and_capitals_in_a_file_name_find_the_note_also_after_an_edit(owner):
    notes = {"C# tips.md": "Sharp", "C++ tips.md": "Plus", "jobs/syncAcmeOrders.md": "Job", "🚀.md": "Launch"}
    for path, title in notes.items():
        made = owner.request("POST", "/imports", params={"path": path}, content=f"# {title}\n\nText.").json()
        owner.patch(f"/entries/{made['id']}", content="Edited.")
    assert [titles(owner, query) for query in ("C#", "C++", "Acme", "🚀")] == [[title] for title in notes.values()]
    assert titles(owner, "md") == []


def test_a_released_home_gets_the_paths_of_its_notes(tmp_path):
    with tarfile.open(FOLDER / "1.0.0" / "home.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    settings = Settings(home=tmp_path, listen_port=0, embedding_model="none")
    with serving(settings) as orbit, orbit.runtime.database.read() as session:
        notes = select(Imported.path, Entry.note_path, IndexedDocument.note_path).select_from(Imported)
        notes = notes.join(Entry, Entry.id == Imported.subject_id).join(IndexedDocument, IndexedDocument.id == Entry.id)
        assert {len(set(paths)) for paths in session.execute(notes)} == {1}


def test_the_stored_tag_null_can_be_picked_out(orbit, owner):
    old, _ = (owner.post("/entries", content=text)["id"] for text in ("Old", "Other"))
    with orbit.runtime.database.write() as session:
        session.execute(update(IndexedDocument).filter_by(id=old).values(tags=["null"]))
        read_again(session)
    assert titles(owner, tags=["#null"]) == ["Old"]
