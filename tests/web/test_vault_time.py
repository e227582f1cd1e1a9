import pytest
from playwright.sync_api import expect


@pytest.fixture
def database():
    return "sqlite"


def test_a_search_says_which_time_it_understood_and_where_better_hits_are(page, scout, clock):
    scout.result(content="Walrus count, old", project="zoo"), scout.result(content="Lunch", project="office")
    clock.advance(days=1)
    scout.result(content="Walrus count, from the east beach", project="zoo")
    page.goto("/vault?project=office")
    page.get_by_label("Search the vault").fill("walrus count yesterday")
    expect(page.locator("#results")).to_contain_text("Read “yesterday” as")
    page.locator("#results").get_by_role("link", name="zoo").click()
    expect(page.locator("#results .title").first).to_have_text("Walrus count, old")
    page.get_by_label("Search the vault").fill("walrus count")
    page.get_by_label("Order").select_option("newest")
    expect(page.locator("#results .title").first).to_contain_text("east beach")


def test_the_owner_brings_an_expired_entry_back_and_follows_a_successor(page, scout, clock):
    old = scout.result(content="Walrus offer", expires_at="1h")["id"]
    clock.advance(hours=2)
    page.goto("/vault?status=expired")
    page.get_by_role("link", name="Walrus offer").click()
    page.get_by_role("link", name="change its last day").click()
    page.get_by_label("Last day").fill("")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert [hit["id"] for hit in scout.search(query="walrus")["hits"]] == [old]
    second = scout.result(content="Second offer", supersedes=old)["id"]
    scout.result(content="Third offer", supersedes=second)
    page.reload()
    page.get_by_role("link", name="Third offer").click()
    expect(page.get_by_role("heading", name="Third offer").last).to_be_visible()
