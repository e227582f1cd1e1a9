from tests.files.samples import download, on_disk, put, upload
from tests.support.api import refusal


def test_an_archived_file_is_the_owners_alone_until_restored(orbit, owner, scout):
    file = scout.file_put_text(ref="a", content="Harbour plan")
    url = owner.post(f"/files/{file['id']}/shares")["url"]
    owner.delete(f"/files/{file['id']}")
    assert (scout.search(query="harbour")["hits"], owner.get("/files")["items"]) == ([], [])
    assert [each.status_code for each in (download(scout.api, file), orbit.http.get(url))] == [404, 404]
    assert refusal(scout.file_put_text, ref="a", content="More").status == 409
    assert download(owner, owner.get("/files", archived=True)["items"][0]).text == "Harbour plan"
    owner.patch(f"/files/{file['id']}", archived=False)
    assert (len(scout.search(query="harbour")["hits"]), orbit.http.get(url).status_code) == (1, 200)


def test_a_purge_erases_every_version_but_not_bytes_that_another_file_has(orbit, owner, scout, home):
    scout.start()
    entry = scout.result(content="Report")
    scout.file_put_text(ref="leak", content="hunter2", entry_id=entry["id"])
    file = upload(scout, b"shared", "leak")
    upload(scout, b"shared", "other")
    owner.post(f"/files/{file['id']}/shares")
    orbit.work()
    owner.delete(f"/files/{file['id']}", purge=True)
    assert on_disk(home) == [b"shared"]
    assert ("hunter2" in orbit.stored_text(), "leak" in orbit.stored_text()) == (False, False)
    assert not any(b"hunter2" in path.read_bytes() for path in home.glob("orbit.db*"))


def test_a_purge_ends_uploads_of_its_bytes_unless_another_file_has_them(orbit, owner, scout, home):
    secret, again = upload(scout, b"secret", "secret"), put(scout, b"secret", "copy")
    owner.delete(f"/files/{secret['id']}", purge=True)
    assert (on_disk(home), refusal(scout.file_commit, upload_id=again).status) == ([], 404)
    upload(scout, b"same", "third")
    file, upload_id = upload(scout, b"same"), put(scout, b"same", "other")
    owner.delete(f"/files/{file['id']}", purge=True)
    orbit.work()
    assert download(scout.api, scout.file_commit(upload_id=upload_id)).content == b"same"


def test_a_late_erasure_spares_the_same_bytes_stored_anew(orbit, owner, scout):
    owner.delete(f"/files/{upload(scout, b'same')['id']}", purge=True)
    again = upload(scout, b"same")
    orbit.work()
    assert download(scout.api, again).content == b"same"


def test_a_file_follows_its_project_when_that_is_renamed(owner, scout):
    scout.file_put_text(ref="a", content="one", project="old")
    upload_id = put(scout, b"two", "a", project="old")
    owner.post("/projects/old/move", to="new")
    assert [scout.file_commit(upload_id=upload_id)[name] for name in ("project", "version")] == ["new", 2]
