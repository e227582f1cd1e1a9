"""One task from the owner, through an ask, to its review, in a real browser."""

import pytest
from playwright.sync_api import expect


@pytest.fixture
def database():
    return "sqlite"


def test_a_task_goes_from_the_owner_through_an_ask_to_its_review(page, owner, scout, clock):
    scout.ready()
    page.goto("/tasks")
    page.keyboard.type("cAnswer the late refund")
    dialog = page.get_by_role("dialog", name="New task")
    dialog.locator("[name=assignee]").select_option("agent:scout")
    dialog.get_by_label("Review it").check()
    dialog.get_by_role("button", name="Add task").click()
    expect(page.locator("#lane-ready")).to_contain_text("Answer the late refund")

    # The agent takes it, asks, and closes its run.
    [offer] = scout.start()["tasks"]
    task_id = scout.task_claim(id=offer["id"])["task"]["id"]
    expect(page.locator("#lane-claimed")).to_contain_text("Answer the late refund")
    scout.ask(question="May I send this?", draft="We will refund half.")
    scout.finish(cost_usd=0.1)
    expect(page.locator("#lane-yours")).to_contain_text("Asked you")
    clock.advance(minutes=5)

    # The owner edits the draft on the task's page.
    page.locator("#lane-yours").get_by_role("link", name="Answer the late refund").click()
    page.locator("#asked [name=draft]").fill("We will refund all of it.")
    page.locator("#asked").get_by_role("button", name="Approve").click()
    expect(page.locator("#task")).to_contain_text("Ready for the next run")
    expect(page.locator("#history")).to_contain_text("as you edited it")

    # The next run gets the edited draft and hands the work in.
    scout.start()
    [ask] = scout.task_claim()["task"]["asks"]
    assert (ask["option"], ask["draft"], ask["edited"]) == ("approve", "We will refund all of it.", True)
    entry = scout.result(content=f"# The reply\n\n{ask['draft']}")
    scout.task_update(id=task_id, status="done", note="Sent it.", entry_id=entry["id"])
    scout.finish(cost_usd=0.2)
    expect(page.locator("#outcome")).to_contain_text("We will refund all of it.")

    # It is sent back with a note, which the third run reads.
    page.get_by_label("Your review").fill("Refund the payment too.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#notices")).to_contain_text("Sent back")
    scout.start()
    assert scout.task_claim()["task"]["notes"][-1]["text"] == "Refund the payment too."
    scout.task_update(id=task_id, status="done", note="Refunded $99.")
    scout.finish(cost_usd=0.3)

    # It is accepted in the Inbox.
    page.goto("/inbox")
    expect(page.get_by_role("article")).to_contain_text("Refunded $99.")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#notices")).to_contain_text("Accepted: Answer the late refund")
    page.goto("/")
    page.locator("#done").get_by_role("link", name="Answer the late refund").click()
    expect(page.locator("#facts")).to_contain_text("$0.60")
    expect(page.locator(".attempt .status")).to_have_text(["Stopped to ask", "Finished", "Finished"])
    task = owner.get(f"/tasks/{task_id}")
    assert (task["status"], task["attempts"], task["outcome"]) == ("done", 0, "Refunded $99.")
