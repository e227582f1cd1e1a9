import pytest
from playwright.sync_api import expect

from tests.support.receiver import deliver
from tests.web.browser import accessibility_faults


@pytest.fixture
def database():
    return "sqlite"


def test_a_destination_is_set_up_and_tested_from_settings(page, owner, receiver):
    page.goto("/settings/notifications")
    page.get_by_role("button", name="Add destination").click()
    dialog = page.locator("#new-apprise")
    dialog.get_by_label("Address").fill(receiver.apprise_url)
    dialog.get_by_label("Morning briefing").uncheck()
    dialog.get_by_role("button", name="Add").click()
    page.get_by_role("button", name="Test").click()
    expect(page.get_by_text("The test was delivered")).to_be_visible()
    assert len(receiver.calls) == 1
    assert owner.get("/destinations")["items"][0]["topics"] == ["problems", "needs_you"]
    assert accessibility_faults(page) == []


def test_the_log_shows_why_a_notice_failed(orbit, site, scout, receiver):
    assert "whsec_" in site.do("/settings/notifications", kind="webhook", url=receiver.url, **{"topic.results": "true"})
    receiver.statuses = [502]
    scout.result(content="Leads"), deliver(orbit)
    words = site.read("/settings/notifications")
    assert ("It answered 502." in words, "whsec_" in words) == (True, False)


def test_run_now_is_on_the_page_of_an_agent_with_a_wake_url(orbit, site, owner, scout, receiver):
    scout.ready()
    assert "Run now" not in site.read("/agents/scout")
    owner.patch("/agents/scout", wake_url=receiver.url)
    assert "Run now" in site.read("/agents/scout")
    site.do("/agents/scout/wake"), deliver(orbit)
    assert len(receiver.calls) == 1


def test_a_stopped_loop_and_a_failed_wake_have_cards_that_can_be_dismissed(orbit, page, owner, clock, receiver):
    ping, pong = orbit.agent("ping"), orbit.agent("pong")
    for agent in (ping, pong):
        agent.ready(), owner.patch(f"/agents/{agent.id}", wake_url=receiver.url)
    for sender, recipient in [(ping, pong), (pong, ping)] * 3:
        sender.message(to=f"agent:{recipient.id}", text="Your turn"), deliver(orbit)
    receiver.statuses = [404]
    owner.post("/agents/ping/wake"), clock.advance(minutes=16), deliver(orbit)
    page.goto("/inbox")
    expect(page.get_by_role("heading", name="Stopped a loop: pong would have woken ping")).to_be_visible()
    expect(page.get_by_role("heading", name="ping could not be woken")).to_be_visible()
    page.get_by_role("button", name="Dismiss").first.click()
    expect(page.get_by_role("button", name="Dismiss")).to_have_count(1)
    assert [item["kind"] for item in owner.inbox()] == ["wake_loop"]
