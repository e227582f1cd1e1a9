import pytest
from playwright.sync_api import expect


@pytest.fixture
def database():
    return "sqlite"


def test_tasks_are_sent_back_retried_and_finished_from_the_inbox(page, orbit, owner, scout):
    draft = owner.post("/tasks", title="Draft the <b>launch</b> post", review=True, due="2030-03-06")
    prices = owner.post("/tasks", title="Collect prices")
    owner.post("/tasks", title="Update the shop", blocked_by=[prices["id"]])
    scout.start()
    for task, status, note in ((draft, "done", "Three <i>paragraphs</i>."), (prices, "failed", "The site is down.")):
        scout.task_claim(id=task["id"])
        scout.task_update(id=task["id"], status=status, note=note)
    mine = scout.task_add(title="Sign the contract", details="It is in your mail.", assignee="owner")
    page.goto(f"{orbit.url}/inbox")
    cards = page.locator("article.item")
    review = cards.filter(has_text="Three <i>paragraphs</i>.")
    review.get_by_label("Your note").fill("Shorter, please")
    review.get_by_role("button", name="Send back").click()
    expect(cards).to_have_count(3)
    page.get_by_role("button", name="Try again").click()
    # The item about the task that it blocked goes with it.
    expect(cards).to_have_count(1)
    cards.get_by_role("button", name="Mark as done").click()
    expect(cards).to_have_count(0)

    assert scout.task_claim()["task"]["notes"][-1]["text"] == "Shorter, please"
    assert scout.task_claim()["task"]["id"] == prices["id"]
    assert mine["id"] in scout.start()["pending_messages"][0]["text"]
