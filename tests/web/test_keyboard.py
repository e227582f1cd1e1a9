import pytest
from playwright.sync_api import expect


@pytest.fixture
def database():
    return "sqlite"


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def titles(owner):
    return [item["title"] for item in owner.inbox()]


@pytest.fixture
def proposals(page, scout):
    for name in ("Third", "Second", "First"):
        scout.result(content=f"{name} fact", trust="authoritative")
    page.goto("/inbox")


def test_the_inbox_is_cleared_from_the_keyboard(page, owner, proposals):
    press(page, "jja")
    expect(page.locator("#notices")).to_contain_text("Approved: Second fact")
    expect(page.locator("article:focus").get_by_role("button", name="Reject", exact=True)).to_be_enabled()
    press(page, "r")
    expect(page.locator("#notices")).to_contain_text("Rejected: Third fact")
    assert titles(owner) == ["First fact"]
    press(page, "u")
    expect(page.locator("#notices")).to_have_text("Restored 1 item")
    assert sorted(titles(owner)) == ["First fact", "Third fact"]


def test_a_key_does_nothing_until_an_item_is_chosen(page, owner, proposals):
    press(page, "agv")
    page.wait_for_url("**/vault")
    assert len(titles(owner)) == 3


def test_selected_items_are_approved_and_undone_together(page, owner, proposals):
    press(page, "jxjjx")
    expect(page.get_by_text("2 selected")).to_be_visible()
    press(page, "a")
    expect(page.locator("#notices")).to_contain_text("Approved 2 proposals")
    assert titles(owner) == ["Second fact"]
    press(page, "u")
    expect(page.get_by_role("article")).to_have_count(3)


def test_edit_and_approve(page, scout, proposals):
    press(page, "je")
    page.get_by_label("Text").fill("A better fact")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("article")).to_have_count(2)
    assert [entry["content"] for entry in scout.start()["active_knowledge"]] == ["A better fact"]


def test_several_questions_get_one_reply(page, orbit):
    for name in ("scout", "writer"):
        orbit.agent(name).message(text="May I go on?", needs_reply=True)
    page.goto("/inbox")
    press(page, "*m")
    page.keyboard.type("Yes, carry on")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#notices")).to_contain_text("Replied to 2 messages")
    assert [message["text"] for message in orbit.agent("writer").start()["pending_messages"]] == ["Yes, carry on"]


def test_search_as_you_type_from_any_page(page, scout):
    scout.result(content="# Pricing\n\nRefunds are allowed within 30 days.")
    scout.result(content="Something else")
    page.goto("/agents")
    press(page, "/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("refund")
    expect(page.locator("#results mark")).to_have_text(["Refunds"])
    expect(page.locator("#results li")).to_have_count(1)
    press(page, ["ArrowDown", "Enter"])
    expect(page.get_by_role("heading", name="Pricing", level=2)).to_be_visible()


def test_the_hints_that_appear_on_focus_do_not_move_a_button_from_under_a_click(page, owner, scout):
    scout.result(content="A fact", trust="authoritative")
    page.goto("/inbox")
    page.locator("article").get_by_role("button", name="Reject", exact=True).click()
    expect(page.get_by_text("Rejected: A fact")).to_be_visible()
    assert owner.inbox() == []
