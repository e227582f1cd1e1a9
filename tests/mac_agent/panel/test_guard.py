"""Who gets an answer from the panel's port."""

import logging
import time
from contextlib import closing
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest

from mac_agent.control.hosting import Host
from mac_agent.control.inbox import owner_key
from mac_agent.links.reach import Reach
from mac_agent.panel import guard
from mac_agent.panel.routes import Panel


@pytest.fixture
def served(mac):
    with closing(Host(mac.agent)) as host:
        origin, _, ticket = host.agent.panel_url().partition("/#")
        with httpx2.Client(base_url=origin, trust_env=False) as http:
            http.agent, http.ticket = host.agent, ticket
            http.token = post(http, "session", ticket).json()["token"]
            yield http


def post(http, name, secret=None, headers=None, **body):
    return http.post(
        f"/api/{name}", json=body, headers={"Authorization": f"Bearer {secret or http.token}"} | (headers or {})
    )


def test_every_route_needs_the_token_and_the_panels_own_origin(served, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    port, token = served.base_url.port, served.token
    names = [route.path.removeprefix("/api/") for route in Panel(served.agent).app().routes if "/api/" in route.path]
    strangers = [
        {"Host": f"rebound.example:{port}"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    for name in names:
        in_other_places = served.post(f"/api/{name}?token={token}", headers={"Cookie": f"token={token}"})
        assert [post(served, name, served.ticket).status_code, in_other_places.status_code] == [401, 401], name
        assert {post(served, name, headers=headers).status_code for headers in strangers} == {403}, name
    assert not served.agent.status().paused and "pause" in names
    page = served.get("/")
    assert served.get("/", headers=strangers[0]).status_code == 403
    assert "set-cookie" not in page.headers and page.headers["referrer-policy"] == "no-referrer"
    assert not [record for record in caplog.records if record.name.startswith("uvicorn")]

    assert post(served, "session", served.ticket).status_code == 401
    late, now = urlsplit(served.agent.panel_url()).fragment, time.time()
    monkeypatch.setattr(time, "time", lambda: now + guard.TICKET_SECONDS + 1)
    assert "orbit-mac panel" in post(served, "session", late).json()["error"]


def test_it_listens_on_loopback_alone_and_no_tool_may_act_on_it(mac, served):
    port = served.base_url.port
    listening = [each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
    mac.configure(env={"ORBIT_MAC_BROWSER_ALLOW": "127.0.0.1"})
    assert "its own cards" in Reach(mac.agent.settings).objection("127.0.0.1", port)


def test_the_file_rules_hold_whatever_the_page_sends(mac, served):
    secret, alias = mac.file("Documents/passwords.txt"), mac.file("Documents/alias.txt")
    (mac.home / "Documents/link.png").symlink_to(secret)
    mac.fakes.files.aliases[alias] = secret
    for path in (
        "~/Documents/passwords.txt",
        "~/Documents/link.png",
        "~/Documents/alias.txt",
        "~/.orbit-mac/control.lock",
    ):
        for name in ("thumbnail", "quick-look", "drag"):
            assert "keys or passwords" in post(served, name, text=path).json()["error"], (name, path)
        assert post(served, "open", how="open_file", arguments={"path": path}).status_code == 409
    mac.file("Documents/list.csv", "site,user,password\nbank,ann,hunter2\n")
    assert post(served, "thumbnail", text="~/Documents/list.csv").status_code == 200  # its icon
    assert post(served, "quick-look", text="~/Documents/list.csv").status_code == 409
    assert post(served, "icon", text=str(secret)).status_code == 409
    assert mac.fakes.quick_look.asked("-t") == mac.fakes.quick_look.asked("-p") == mac.fakes.workspace.opened == []

    assert post(served, "open", how="trash_file", arguments={"path": "~/Documents/list.csv"}).status_code == 409
    assert post(served, "open", how="dashboard", arguments={"path": "@example.com"}).status_code == 409
    assert "at most 20000" in post(served, "ask", text="x" * 20_001).json()["error"]
    assert "already answered" in post(served, "card", id="1", edits={}).json()["error"]


def test_the_key_of_a_server_on_this_mac_goes_to_no_other(mac):
    mac.file(".orbit/owner.key", "the-key\n")
    mac.file(".orbit/server.url", "http://127.0.0.1:7999")
    for url, key in (
        ("http://localhost:7999/", "the-key"),
        ("https://orbit.example", ""),
        ("http://127.0.0.1:7998", ""),
    ):
        mac.configure(env={"ORBIT_URL": url})
        assert owner_key(mac.agent.settings) == key
