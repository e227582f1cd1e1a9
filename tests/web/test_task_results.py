import pytest
from playwright.sync_api import expect

from tests.runner.machines import StandIn


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_tasks_page_says_that_its_result_was_archived(site, owner, scout):
    task, entry = owner.post("/tasks", title="Prices")["id"], scout.result(content="Up 4%")["id"]
    owner.patch(f"/tasks/{task}", status="done", entry_id=entry)
    assert "Archived" not in site.get(f"/tasks/{task}").text
    owner.delete(f"/entries/{entry}")
    assert "Archived" in site.get(f"/tasks/{task}").text


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_finished_task_is_one_item_and_its_page_gives_the_answer_once(page, orbit, owner):
    runner = StandIn(orbit)
    for kind, settles in (("question", False), ("question", True), ("task_review", False)):
        task = owner.post("/tasks", title="Prices", assignee="coder", review=kind == "task_review")["id"]
        run = runner.start()
        if settles:
            runner.agent(run).task_update(id=task, status="done")
        runner.end(run, answer=f"Tea went up in {run['run_id']}.")
        [item] = owner.get("/inbox")["items"]
        assert item["kind"] == kind
        page.goto(f"/tasks/{task}")
        expect(page.locator("main").get_by_text("Tea went up")).to_have_count(1)
        expect(page.locator("#outcome a[href^='/vault/']")).to_have_count(1)
        owner.resolve(item, "dismiss" if kind == "question" else "approve")
    assert owner.get("/inbox")["items"] == []
