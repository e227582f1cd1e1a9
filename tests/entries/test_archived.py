import pytest


@pytest.mark.parametrize("named", [{}, {"ref": "weekly"}])
def test_an_archived_entry_says_so_and_a_repeat_leaves_it_archived(owner, scout, named):
    filed = scout.result(content="Walruses are up.", **named)
    owner.delete(f"/entries/{filed['id']}")
    again = scout.result(content="Walruses are up.", **named)
    assert (again["id"], again["duplicate"]) == (filed["id"], True) and "archived" in again["warnings"][0]
    read = scout.read(id=filed["id"])
    assert read["status"] == "archived" and "archived" in read["note"]
    assert scout.search(query="walruses")["hits"] == owner.inbox("ready_to_file") == []
    scout.result(content="Walruses are down.", **named)
    assert [hit["title"] for hit in scout.search(query="walruses")["hits"]] == ["Walruses are down."]


def test_what_is_archived_leaves_the_briefing_and_the_attachments_until_it_is_restored(owner, scout):
    entry = scout.result(content="A report")["id"]
    file = scout.file_put_text(ref="a.txt", content="Text", entry_id=entry)["id"]
    scout.table_write(table_ref="leads", rows=[{"a": 1}], entry_id=entry)
    paths = f"/files/{file}", "/tables/leads", f"/entries/{entry}"

    def shown():
        briefing = owner.get("/briefing")
        return len(scout.read(id=entry)["attachments"]), len(briefing["shipped"]), briefing["totals"]["shipped"]

    for path in paths:
        owner.delete(path)
    assert shown() == (0, 0, 0)
    for path in paths:
        owner.patch(path, archived=False)
    assert shown() == (2, 3, 3)
