import pytest
from playwright.sync_api import expect


@pytest.fixture
def database():
    return "sqlite"


def test_the_owner_sees_and_clears_the_state_of_one_project(page, scout):
    scout.finish(state={"note": "<b>bold</b>"})
    scout.finish(project="acme", state={"page": 7, "url": "https://example.com/" + "a" * 90})
    page.goto("/agents/scout")
    expect(page.locator("#state")).to_contain_text("<b>bold</b>")
    page.get_by_role("button", name="Clear the state in acme").click()
    page.get_by_role("dialog").get_by_role("button", name="Clear").click()
    expect(page.locator("#state")).not_to_contain_text("acme")
    assert (scout.start(project="acme")["state"], scout.start()["state"]) == ({}, {"note": "<b>bold</b>"})
