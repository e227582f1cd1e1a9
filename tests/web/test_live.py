from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.clock import FakeClock
from tests.support.servers import serving
from tests.web.browser import opened


def events(page):
    return page.locator(".feed .cover").filter(has_text="Step")


def test_no_event_is_missed_or_doubled_across_a_restart(chromium, settings):
    with ExitStack() as browser:
        with serving(settings, FakeClock()) as orbit:
            page = browser.enter_context(opened(chromium, orbit))
            orbit.agent("scout").event(message="Step 1")
            page.goto("/activity")
            orbit.agent("scout").event(message="Step 2")
            expect(events(page)).to_have_count(2)
            # Keeps the browser from connecting again before the next events have happened.
            page.route("**/live?*", lambda route: route.abort())
        expect(page.locator("#connection")).to_have_text("Reconnecting")
        with serving(settings, FakeClock()) as orbit:
            for step in (3, 4):
                orbit.agent("scout").event(message=f"Step {step}")
            page.unroute("**/live?*")
            expect(events(page)).to_have_text(["Step 4", "Step 3", "Step 2", "Step 1"])


@pytest.mark.parametrize("database", ["sqlite"])
class TestInOneDatabase:
    def test_a_filter_also_holds_for_what_arrives_live(self, page, orbit, scout):
        scout.event(message="All is well")
        page.goto("/activity")
        page.get_by_label("Level").select_option("error")
        expect(page.locator(".feed li")).to_have_count(0)
        scout.event(message="Still well")
        scout.event(message="The disk is full", level="error")
        expect(page.locator(".feed .cover")).to_have_text(["The disk is full"])

    def test_what_is_being_typed_is_not_refreshed_away(self, page, scout):
        scout.message(text="Which supplier?", needs_reply=True)
        page.goto("/inbox")
        page.get_by_label("Your reply").fill("The cheaper")
        scout.message(text="And by when?", needs_reply=True)
        expect(page.get_by_role("link", name="Inbox 2")).to_be_visible()
        expect(page.get_by_label("Your reply")).to_have_value("The cheaper")

    def test_the_org_chart_shows_who_is_on_shift(self, page, scout):
        scout.ready()
        page.goto("/agents")
        scout.start()
        expect(page.locator(".post")).to_contain_text("On shift")


def test_a_stream_that_falls_silent_is_not_shown_as_live(page):
    page.clock.install()
    page.goto("/activity")
    expect(page.locator("#connection")).to_have_text("Live")
    # Like a server that sleeps: the next request is taken, and never answered.
    page.route("**/live?*", lambda _route: None)
    page.clock.fast_forward(41_000)
    expect(page.locator("#connection")).to_have_text("Reconnecting")
