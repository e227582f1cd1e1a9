from tests.files.samples import download
from tests.support.api import refusal


def test_a_moved_file_keeps_what_it_had_and_leaves_the_keys_of_its_old_project(orbit, owner, scout):
    limited = orbit.agent("clerk", projects=["acme"])
    entry = scout.result(content="Leads attached", project="acme")
    scout.file_put_text(ref="leads.csv", content="Old", project="acme")
    file = scout.file_put_text(ref="leads.csv", content="Harbour", project="acme", entry_id=entry["id"])
    path, link = f"/files/{file['id']}", limited.read(id=file["id"])["download_url"]
    share = owner.post(f"{path}/shares")["url"]
    scout.file_put_text(ref="leads.csv", content="Other", project="hr")

    assert "already has a file" in refusal(owner.patch, path, project="hr", archived=True).detail
    assert refusal(owner.patch, path, project="").status == 422
    moved = owner.patch(path, project="HR", ref="Old leads.csv")

    assert [moved[name] for name in ("project", "ref", "name")] == ["hr", "old-leads.csv", "old-leads.csv"]
    assert scout.read(ref="old-leads.csv", project="hr")["version"] == 2
    assert (download(owner, file, version=1).text, orbit.http.get(share).text) == ("Old", "Harbour")
    assert [hit["id"] for hit in scout.search(query="harbour", project="hr")["hits"]] == [file["id"]]
    [attached] = owner.get(f"/entries/{entry['id']}")["attachments"]
    assert [attached[name] for name in ("project", "ref", "title")] == ["hr", "old-leads.csv", "old-leads.csv"]
    assert (limited.search(query="harbour")["hits"], orbit.http.get(link).status_code) == ([], 404)
    assert refusal(limited.read, id=file["id"]).status == 404
