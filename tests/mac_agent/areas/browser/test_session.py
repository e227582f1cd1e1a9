import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from mac_agent.areas.browser import session
from mac_agent.context import Caller
from mac_protocol.errors import Stopped


def browser_processes():
    return [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name().lower()]


def test_closing_forgets_cookies_and_leaves_no_process(web):
    web.open((200, "Hi", {"Set-Cookie": "seen=1; Max-Age=600"}))
    assert "no earlier page" in web.mac.call("browser_back").text
    assert browser_processes()
    assert web.mac.ok("browser_close").data == {"closed": True}
    assert (web.mac.views[-1], browser_processes()) == (None, [])
    assert "not open" in web.mac.call("browser_snapshot").text
    web.open("Hi")
    assert web.site.requests[-1].headers["Cookie"] is None


def test_closing_ends_a_call_that_waits(web):
    asked = threading.Event()
    web.site.pages["/slow"] = lambda request: (asked.set(), web.site.hang(request))[1]
    with ThreadPoolExecutor() as pool:
        opening = pool.submit(web.mac.call, "browser_open", url=f"{web.site.url}/slow")
        assert asked.wait(60)
        assert session.close_browser(web.mac.context)
        assert opening.result().status == "unknown"


def test_a_page_that_hangs_is_left_behind(web, monkeypatch):
    web.open("Hi")
    web.run("setTimeout(() => { for (;;); }), new Promise((done) => done())")
    with monkeypatch.context() as patch:
        patch.setattr(session, "STEP_SECONDS", 1)
        assert web.mac.call("browser_snapshot").code == "timed_out"
    assert "Fine" in web.open("Fine").text


def test_an_idle_browser_closes(web, monkeypatch):
    web.open("Hi")
    closed = threading.Event()
    monkeypatch.setattr(web.mac.agent, "publish_view", lambda view: view or closed.set())
    monkeypatch.setattr(session, "IDLE_SECONDS", 0.5)
    with suppress(Stopped):  # On a busy machine the time is up before the step ends.
        web.run("1")
    assert closed.wait(60)


def test_a_grant_to_act_does_not_read_the_page(web, monkeypatch):
    monkeypatch.setattr(web.mac, "caller", Caller("scout", grant="browser=write"))
    assert "Private" not in web.open("<title>Private</title>").model_dump_json()


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"air_gap": True}, "air-gap"),
        ({"grant": "files=read"}, "browser=write"),
        ({"env": {"ORBIT_MAC_BROWSER": "/nowhere/chrome"}}, "ORBIT_MAC_BROWSER"),
    ],
)
def test_without_leave_or_a_browser_there_is_no_card(mac, settings, reason):
    mac.configure(**settings)
    assert reason in mac.call("browser_open", url="https://shop.example").text
    assert mac.cards == []


def test_a_browser_that_does_not_start_is_reported_each_time(mac):
    mac.configure(env={"ORBIT_MAC_BROWSER": "false"}, macos=False)
    for _ in range(2):
        assert "did not start" in mac.call("browser_open", url="https://shop.example").text
