import pytest
from playwright.sync_api import expect

from tests.web.browser import accessibility_faults, overflows


@pytest.fixture
def database():
    return "sqlite"


def test_the_card_shows_both_sides_and_settles_the_conflict(orbit, owner, scout, page):
    owner.post("/entries", content="# Prices\n\nThe Pro plan costs $49 a month.", trust="authoritative")
    scout.result(title="<b>Call</b> notes", content="We quoted Pro at $59 a month.")
    orbit.work()
    page.goto("/inbox")
    existing, new = page.locator(".conflict-side").all()
    expect(existing.locator("mark")).to_have_text("$49")
    expect(new.get_by_role("link", name="<b>Call</b> notes")).to_be_visible()
    assert existing.bounding_box()["y"] == new.bounding_box()["y"]
    assert accessibility_faults(page) == []
    page.set_viewport_size({"width": 360, "height": 700})
    assert not overflows(page)
    page.get_by_role("button", name="Keep existing").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    expect(page.get_by_text("Kept: The Pro plan costs $49 a month.")).to_be_visible()
    assert [hit["title"] for hit in scout.search(query="Pro")["hits"]] == ["Prices"]


def test_every_pair_of_sentences_is_shown_with_what_each_button_does(orbit, owner, scout, site):
    owner.post("/decisions", text="We do not offer refunds. Never deploy on Fridays.")
    scout.decide(text="Refunds are allowed within 30 days. Deploy on Fridays.")
    orbit.work()
    words = site.read("/inbox")
    assert "Never deploy on Fridays. Deploy on Fridays." in words
    assert "Decision: All agents" in words and "closes the new decision" in words


def test_a_claim_is_rejected_as_false_and_its_repeat_shows_the_reason(orbit, scout, page):
    claim = scout.result(content="Acme has 500 employees.", trust="authoritative")["id"]
    page.goto("/inbox")
    page.get_by_text("Give a reason").click()
    page.get_by_label("Your reason").fill("It is <b>50</b>")
    page.get_by_role("button", name="Reject as false").click()
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    repeat = orbit.agent("writer").result(content="Acme has 500 employees.", trust="authoritative")["id"]
    read = scout.read(id=claim)
    assert read["rejected"] and read["note"].endswith("The owner rejected this as false. It is <b>50</b>")
    page.goto(f"/vault/{claim}")
    expect(page.locator(".callout")).to_contain_text("as false, so agents no longer find it. Your reason: It is <b>")
    page.goto(f"/vault/{repeat}")
    expect(page.get_by_text("agents do not find it unless you approve it")).to_be_visible()
    expect(page.get_by_role("button", name="Restore")).to_have_count(0)
    assert scout.search(query="Acme")["hits"] == []
    page.goto("/inbox")
    expect(page.get_by_text("You rejected this before. Your reason was: It is <b>50</b>")).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 700})
    assert not overflows(page)
