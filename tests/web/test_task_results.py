import pytest


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_tasks_page_says_that_its_result_was_archived(site, owner, scout):
    task, entry = owner.post("/tasks", title="Prices")["id"], scout.result(content="Up 4%")["id"]
    owner.patch(f"/tasks/{task}", status="done", entry_id=entry)
    assert "Archived" not in site.get(f"/tasks/{task}").text
    owner.delete(f"/entries/{entry}")
    assert "Archived" in site.get(f"/tasks/{task}").text
