"""What the panel and the commands say of a pause, an outage and sleep."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from playwright.sync_api import expect

from app.macs import waiting
from mac_agent.relay.link import Link
from mac_protocol import wire
from orbit_client import Unreachable
from tests.mac_agent.cli.conftest import shell
from tests.mac_agent.control.test_forwarding import client
from tests.mac_agent.panel.test_asking import ask
from tests.support.clock import eventually

__all__ = ["shell"]


def test_a_pause_in_the_dashboard_shows_everywhere_until_it_is_lifted_there(mac, orbit, owner, shell, panel):
    mac.now = orbit.clock.now
    page = panel(ORBIT_URL=orbit.url, ORBIT_KEY=orbit.agent("studio", role="mac").key)
    eventually(lambda: owner.get("/macs")["items"])
    expect(page.locator("#standing")).to_have_text("Orbit")

    owner.patch("/agents/studio", paused=True)
    expect(page.locator("#standing")).to_have_text("Paused in Orbit")
    assert "Paused in Orbit." in shell("status").out and page.control.status().paused
    page.get_by_role("option", name="Resume in the dashboard").click()
    eventually(lambda: mac.fakes.workspace.opened == [f"{orbit.url}/agents"])
    ask(page, "What is due?")
    expect(page.locator("#notice")).to_contain_text("paused in Orbit")
    expect(page.locator("#box")).to_have_value("What is due?")
    shell("pause")
    expect(page.locator("#standing")).to_have_text("Paused here and in Orbit")
    assert "still paused in Orbit" in shell("resume").out

    owner.patch("/agents/studio", paused=False)
    expect(page.locator("#standing")).to_have_text("Orbit")
    assert not page.control.status().paused


def test_a_pause_in_orbit_shows_from_the_start_and_not_while_orbit_is_away(mac, orbit, owner, monkeypatch, panel):
    studio, away, attempt = orbit.agent("studio", role="mac"), threading.Event(), Link._attempt

    def unless_away(*given, **options):
        if away.is_set():
            raise Unreachable("No route.")
        return attempt(*given, **options)

    monkeypatch.setattr(Link, "_attempt", unless_away)
    monkeypatch.setattr(wire, "POLL_SECONDS", 0.2)
    studio.declare(role="Mac agent")
    owner.patch("/agents/studio", paused=True)
    page = panel(ORBIT_URL=orbit.url, ORBIT_KEY=studio.key)
    expect(page.locator("#standing")).to_have_text("Paused in Orbit")
    away.set()
    expect(page.locator("#standing")).to_have_text("Without Orbit")
    assert "Agents cannot reach this Mac until Orbit answers again." in page.control.status().problems
    away.clear()
    expect(page.locator("#standing")).to_have_text("Paused in Orbit")


def test_a_pause_is_news_once_and_never_to_a_mac_that_cannot_hear_it(orbit, owner, monkeypatch):
    async def is_final(runtime, topic, seconds, look):
        work, final = runtime.read(look)
        finals.append(final)
        return work

    studio, finals, instance = orbit.agent("studio", role="mac"), [], "a" * 32
    studio.api.post("/mac/hello", instance=instance, version="1", macos=True, confirm="dashboard", tools=[])
    owner.patch("/agents/studio", paused=True)
    monkeypatch.setattr(waiting, "_until", is_final)
    for signals in ({"paused": False}, {"paused": True}, {}):
        studio.api.post("/mac/poll", instance=instance, holding=[], signals=signals)
    assert finals == [True, False, False]


def test_after_sleep_a_failed_search_is_taken_back_and_an_old_card_has_gone(mac, monkeypatch, panel):
    mac.file("Documents/plan.txt")
    page, stop = panel(), threading.Event()
    page.route("**/api/search", lambda route: route.abort(), times=1)
    page.fill("#box", "pla")
    expect(page.locator("#notice")).to_have_text("orbit-mac did not answer. Try again.")
    page.fill("#box", "plan")
    expect(page.get_by_role("option", name="plan.txt")).to_be_visible()
    expect(page.locator("#notice")).to_be_empty()
    page.fill("#box", "+ ")
    expect(page.locator(".row .title")).to_have_text(["Add a task"])

    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(client(mac), "create_reminder", {"title": "Call"}, stop=stop)
        try:
            expect(page.locator("#count")).to_have_text("1 needs you")
            woken = SimpleNamespace(time=lambda: time.time() + 2 * 86400, monotonic=time.monotonic)
            monkeypatch.setattr("mac_agent.asking.waiting.time", woken)
            assert outcome.result(60).status == "expired"
        finally:
            stop.set()
