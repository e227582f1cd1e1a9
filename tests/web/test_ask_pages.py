import pytest
from playwright.sync_api import expect

from tests.support.receiver import deliver
from tests.web.browser import accessibility_faults, opened, overflows

PHONE = {"width": 390, "height": 800}


@pytest.fixture
def database():
    return "sqlite"


def test_the_owner_edits_approves_dismisses_and_gives_reasons_in_the_inbox(scout, page):
    ask = scout.ask(question="Send the reminder?", draft="Hi\nBob", default="reject", expires_at="2030-03-04T12:30")
    other = scout.ask(question="Which supplier?", options=["Acme", "A much longer name " * 8])
    scout.decide(text="Quote euros", scope="all")
    page.set_viewport_size(PHONE)
    page.goto("/inbox")
    card = page.locator("article", has_text="Send the reminder?")
    expect(card).to_contain_text("2 h 30 min left")
    assert (overflows(page), accessibility_faults(page)) == (False, [])
    card.get_by_label("Draft").fill("Dear\nBob")
    card.get_by_role("button", name="approve").click()
    expect(card).to_have_count(0)
    answer = scout.ask(id=ask["id"])
    assert (answer["option"], answer["draft"], answer["edited"]) == ("approve", "Dear\nBob", True)

    card = page.locator("article", has_text="Which supplier?")
    card.get_by_label("A note").fill("Neither")
    card.get_by_role("button", name="Dismiss").click()
    expect(card).to_have_count(0)
    assert [scout.ask(id=other["id"])[name] for name in ("status", "text")] == ["dismissed", "Neither"]

    page.get_by_text("Give a reason").click()
    page.get_by_label("Your reason").fill("We bill in pounds")
    page.locator("article").get_by_role("button", name="Reject").click()
    expect(page.locator("article")).to_have_count(0)
    assert scout.start()["pending_messages"][0]["verdict"]["reason"] == "We bill in pounds"


def test_a_notices_link_answers_with_no_sign_in_and_an_origin_shows_its_secret(chromium, orbit, owner, scout, receiver):
    owner.post("/destinations", kind="webhook", url=receiver.url, topics=["needs_you"], answer_links=True)
    ask = scout.ask(question="Send the reminder?", draft="Hi Bob")
    deliver(orbit)
    with opened(chromium, orbit, viewport=PHONE) as page:
        page.goto("/agents/scout/settings")
        page.get_by_label("Resume origin").fill(receiver.url)
        page.get_by_role("button", name="Set origin").click()
        expect(page.locator("#secret")).to_contain_text("whsec_")

        page.context.clear_cookies()
        page.goto(receiver.bodies[0]["data"]["answer_url"])
        assert (overflows(page), accessibility_faults(page)) == (False, [])
        page.get_by_role("button", name="approve").click()
        expect(page.get_by_role("status")).to_have_text("You answered “approve”.")
    assert [scout.ask(id=ask["id"])[name] for name in ("status", "edited")] == ["answered", False]
