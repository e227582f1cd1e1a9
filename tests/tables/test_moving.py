from tests.support.api import refusal


def test_a_moved_table_keeps_its_history_and_follows_its_new_project(orbit, owner, scout):
    entry = scout.result(content="The list is attached.", project="acme")["id"]
    rows = [{"name": "Quillfeather" if n == 50 else f"lead {n}"} for n in range(60)]
    table_id = scout.table_write(table_ref="leads", project="acme", rows=rows, entry_id=entry)["id"]
    scout.table_write(table_ref="leads", project="hr", rows=rows[:1])
    acme, hr = orbit.agent("a", projects=["acme"]), orbit.agent("h", projects=["hr"])
    assert [hit["id"] for hit in acme.search(query="Quillfeather")["hits"]] == [table_id]

    assert "already has a table 'leads'" in refusal(owner.patch, "/tables/leads?project=acme", project="hr").detail
    moved = owner.patch("/tables/leads?project=acme", project="hr", table_ref="prospects")

    assert (moved["id"], moved["title"], moved["version"]) == (table_id, "prospects", 1)
    assert hr.table_get(table_ref="prospects")["rows"] == rows
    assert [(hit["ref"], hit["project"]) for hit in hr.search(query="Quillfeather")["hits"]] == [("prospects", "hr")]
    assert acme.search(query="Quillfeather")["hits"] == [] and refusal(acme.get, id=table_id).status == 404
    assert acme.get(id=entry)["attachments"] == []
    assert [(each["ref"], each["title"]) for each in scout.get(id=entry)["attachments"]] == [("prospects", "prospects")]
