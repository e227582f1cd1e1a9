"""No action lands on what has only just moved there. The page's clock stands still unless a test moves it."""

import pytest
from playwright.sync_api import expect

from tests.macs.conftest import mac, relay, scout, studio
from tests.web.browser import opened

__all__ = ["mac", "relay", "scout", "studio"]


@pytest.fixture
def database():
    return "sqlite"


def visit(page, path):
    page.clock.install(time=0)
    page.goto(path)
    page.clock.pause_at(3600)


def centre(button):
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def sent_forms(page):
    """Counted in the page, where a press that gets through shows at once."""
    page.evaluate("addEventListener('submit', () => window.sent++); window.sent = 0")
    return lambda: page.evaluate("sent")


def propose(agent, *names):
    for name in names:
        agent.result(content=f"{name} fact", trust="authoritative")


def test_a_double_click_approves_one_mac_card(relay, mac, scout, owner, page):
    for name in ("a", "b"):
        scout.mac_call(name="write_file", arguments={"path": f"~/{name}.txt", "content": "new"})
    visit(page, "/inbox")
    sent, place = sent_forms(page), centre(page.locator("article").get_by_role("button", name="Approve").first)
    page.mouse.click(*place)
    expect(page.get_by_role("article")).to_have_count(1)
    assert centre(page.get_by_role("button", name="Approve")) == place
    page.clock.run_for(150)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    assert (sent(), len(owner.inbox())) == (1, 1)


@pytest.mark.parametrize("how", ["tap", "key", "key on the last"])
def test_a_second_press_after_450_ms_does_nothing_and_one_after_a_second_acts(chromium, orbit, owner, how):
    propose(orbit.agent("writer"), "One", "Two", "Six")
    with opened(chromium, orbit, has_touch=True, viewport={"width": 390, "height": 800}) as page:
        visit(page, "/inbox")
        sent, place = sent_forms(page), centre(page.get_by_role("button", name="Ratify").first)
        for _ in range({"tap": 0, "key": 1, "key on the last": 3}[how]):
            page.keyboard.press("j")

        def press():
            page.touchscreen.tap(*place) if how == "tap" else page.keyboard.press("a")

        press()
        expect(page.get_by_role("article")).to_have_count(2)
        page.clock.run_for(450)
        press()
        assert (sent(), len(owner.inbox())) == (1, 2)
        page.clock.run_for(550)
        press()
        expect(page.get_by_role("article")).to_have_count(1)


def test_what_arrives_live_takes_no_click_while_keys_stay_with_their_row(orbit, page):
    propose(writer := orbit.agent("writer"), "Old")
    visit(page, "/inbox")
    sent, place = sent_forms(page), centre(page.get_by_role("button", name="Ratify"))
    page.keyboard.press("j")
    propose(writer, "New")
    expect(page.get_by_role("article")).to_have_count(2)
    page.mouse.click(*place)
    page.keyboard.press("a")
    assert sent() == 0
    page.keyboard.press("j"), page.keyboard.press("a")
    expect(page.locator("#notices")).to_contain_text("Approved: Old fact")
    page.keyboard.press("u")
    expect(page.locator("#notices")).to_contain_text("Restored 1 item")


def test_a_button_that_turns_into_its_opposite_waits_and_a_dialog_elsewhere_does_not(owner, page):
    entry = owner.post("/entries", content="A note")
    visit(page, f"/vault/{entry['id']}")
    sent, place = sent_forms(page), centre(page.get_by_role("button", name="Archive"))
    page.mouse.click(*place)
    expect(page.get_by_role("button", name="Restore")).to_be_disabled()
    page.mouse.click(*place)
    assert sent() == 1
    page.clock.run_for(1000)
    page.get_by_role("button", name="Purge").click()
    page.locator("#confirm").get_by_role("button", name="Purge").click()
    page.wait_for_url("**/vault")


def test_the_second_half_of_a_double_click_does_not_act_on_the_next_page(orbit, page):
    propose(orbit.agent("writer"), "One")
    visit(page, "/inbox")
    place = centre(page.get_by_role("button", name="Ratify"))
    page.goto("/agents")
    page.mouse.move(*place), page.mouse.down()
    page.goto("/inbox")
    page.mouse.up()
    sent = sent_forms(page)
    page.mouse.click(*place)
    assert sent() == 0
