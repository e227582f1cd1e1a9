import pytest
from playwright.sync_api import expect

from tests.runner.machines import StandIn
from tests.support.api import refusal
from tests.web.browser import accessibility_faults

DIFF = """diff --git a/cart b/total.py b/cart b/total.py
index 1..2 100644
--- a/cart b/total.py
+++ b/cart b/total.py
@@ -1,3 +1,3 @@
 def total(items):
--- a comment that begins like a header
+    return round(sum(item.price for item in items), 2)  # <script>alert(1)</script>
diff --git a/old.txt b/new.txt
similarity index 100%
rename from old.txt
rename to new.txt
"""


@pytest.fixture
def database():
    return "sqlite"


def test_the_owner_follows_approves_stops_and_reviews_a_runners_work(page, orbit, owner, scout):
    runner = StandIn(orbit)
    task = owner.post("/tasks", title="Fix the rounding in the cart", assignee="coder", review=True)
    scout.task_add(title="Update the prices", details="From <!-- hidden --> the list", assignee="coder", project="shop")
    runner.look()
    page.goto("/agents")
    expect(page.locator("#runners")).to_contain_text("Online")
    expect(page.locator(".runner-queue li")).to_have_text(
        ["Queued Fix the rounding in the cart", "Not approved Update the prices"]
    )
    run = runner.start()
    expect(page.locator("#runners")).to_contain_text("Running Fix the rounding in the cart", use_inner_text=True)

    branch = {"name": "orbit/fix-the-rounding", "folder": "/code/shop-worktrees/fix", "base": "a1", "head": "b2"}
    runner.end(run, answer="Rounded once, at the end.", session_id="session-7", branch=branch | {"diff": DIFF})
    page.goto("/inbox")
    expect(page.locator("main")).to_contain_text("<!-- hidden -->")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    page.get_by_role("link", name="See the diff").click()
    expect(page.locator(".branch")).to_contain_text("session-7")
    expect(page.locator(".branch summary")).to_have_text(["cart b/total.py +1 −1", "new.txt +0 −0"])
    expect(page.locator(".branch ins")).to_contain_text("<script>alert(1)</script>")
    assert page.url.endswith(task["id"]) and accessibility_faults(page) == []

    run = runner.start()
    page.goto(f"/runs/{run['run_id']}")
    page.get_by_role("button", name="Stop").click()
    page.get_by_role("dialog").get_by_role("button", name="Stop").click()
    expect(page.locator("#run")).to_contain_text("Stopped by the owner")
    assert (list(runner.look(run)["stops"]), owner.get(f"/tasks/{run['task']['id']}")["status"]) == (
        [run["run_id"]],
        "failed",
    )
    runner.end(run, "stopped")

    page.goto("/agents/coder")
    page.get_by_role("button", name="Run now").click()
    expect(page.locator(".runner-queue")).to_contain_text("Run now")
    assert runner.start()["reason"] == "run_now"
    runner.api.post("/runner/bye", **runner.who)
    page.get_by_role("button", name="Run now").click()
    expect(page.get_by_text("coder starts when its runner is online again")).to_be_visible()
    page.goto("/agents")
    expect(page.locator("#runners")).to_contain_text("Offline")
    page.get_by_role("button", name="Forget").click()
    page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    expect(page.locator("#runners")).not_to_contain_text("laptop")
    assert owner.get("/runners")["items"] == []


def test_codex_does_not_run_while_its_limit_cannot_hold(page, orbit, owner):
    def problems():
        orbit.sweep("report_missing_prices")
        return [item["kind"] for item in owner.inbox("needs_action")]

    runner, task = StandIn(orbit, max_usd=2), owner.post("/tasks", title="Fix it", assignee="coder")
    [note] = runner.hello()["notes"]
    assert "not started until its model has a price, because max_usd" in note and runner.start() is None
    assert refusal(owner.post, "/agents/coder/wake").detail == note
    assert problems() == problems() == ["missing_price"]
    owner.put("/prices/other", blended_usd=1)
    assert runner.hello()["notes"] == problems() == []

    runner.agent(run := runner.start()).start(model="big", tokens=900)
    assert "big has no price" in runner.look(run)["stops"][run["run_id"]]
    runner.end(run, "stopped")
    task = owner.get(f"/tasks/{task['id']}")
    assert (task["status"], task["attempts"], runner.start(), problems()) == ("open", 0, None, ["missing_price"])
    owner.patch("/agents/coder", monthly_budget_usd=20)
    page.goto("/agents/coder")
    expect(page.locator("#runner")).to_contain_text("until big has a price, because max_usd and its monthly budget")
    assert accessibility_faults(page) == []
    owner.put("/prices/big", blended_usd=1)
    expect(page.locator("#runner")).not_to_contain_text("not started")
    assert StandIn(orbit, model="new").start() is None
    assert StandIn(orbit, model="big").start()["task"]["id"] == task["id"]
