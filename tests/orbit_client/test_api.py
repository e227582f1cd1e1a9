import subprocess
import sys
from types import SimpleNamespace

import httpx2
import pytest

from orbit_client import NotConfigured, Orbit, Refused, Unreachable, api


@pytest.fixture
def waits(monkeypatch, clock):
    """The client sleeps on the server's fake clock."""
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        clock.advance(seconds=seconds)

    monkeypatch.setattr(api, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: clock.now.timestamp()))
    return waits


def lose_every_other_reply(client):
    replies = []

    def lose(response):
        replies.append(response.read())
        if len(replies) % 2:
            raise httpx2.ReadError("connection reset")

    client.api.http.event_hooks["response"].append(lose)


def test_lost_replies_duplicate_nothing(client, owner, waits):
    lose_every_other_reply(client)
    with client.run("scout") as run:
        run.event("Once")
        run.message("Once")
        assert run.result("Once", ref="report")["version"] == 1
    [stored] = owner.get("/runs")["items"]
    assert [event["message"] for event in owner.get(f"/runs/{stored['id']}")["events"]].count("Once") == 1
    assert (len(owner.get("/messages")["items"]), len(waits)) == (1, 5)


def test_a_plain_post_is_not_repeated_after_a_lost_reply(orbit, owner):
    with Orbit(orbit.url, owner.key) as client, pytest.raises(Unreachable):
        lose_every_other_reply(client)
        client.api.post("/decisions", text="Once")
    assert len(owner.get("/decisions")["items"]) == 1


def test_a_rate_limit_is_waited_out_as_asked_or_reported_if_too_long(orbit, waits):
    key = orbit.agent("slow", calls_per_minute=1).key
    with Orbit(orbit.url, key, retry_seconds=90) as patient, Orbit(orbit.url, key, retry_seconds=5) as hasty:
        patient.search("*"), patient.search("*")
        with pytest.raises(Refused) as refused:
            hasty.search("*")
    assert (waits, refused.value.code) == ([60], "rate_limited")


def test_a_refusal_carries_the_servers_sentence_and_is_not_retried(client, waits):
    with pytest.raises(Refused, match="content") as refused:
        client.result("", agent_id="scout")
    assert (refused.value.status, waits) == (422, [])


def test_a_proxys_error_page_is_retried_and_then_named(client, waits):
    client.api.http.close()
    client.api.http = httpx2.Client(transport=httpx2.MockTransport(lambda _: httpx2.Response(502, text="<html>")))
    with pytest.raises(Unreachable, match="502 Bad Gateway"):
        client.search("*")
    assert 50 < sum(waits) <= 60


def test_lists_are_followed_to_their_end(orbit, owner):
    with Orbit(f"{orbit.url}/mcp/", f" {owner.key}\n") as client:
        assert {key["name"] for key in client.api.items("/keys", limit=1)} == {"owner.key", "agent.key", "runner.key"}


@pytest.mark.parametrize(("url", "key"), [("orbit:7420", "k"), ("http://", "k"), ("http://a:b", "k"), (None, "kéy")])
def test_a_bad_address_or_key_is_named(url, key):
    with pytest.raises(NotConfigured):
        Orbit(url, key)


def test_the_owners_key_is_never_a_fallback(home, monkeypatch):
    monkeypatch.setenv("ORBIT_HOME", str(home))
    (home / "owner.key").write_text("orbit_secret")
    with pytest.raises(NotConfigured, match=r"agent\.key"):
        Orbit()


def test_importing_it_loads_nothing_of_the_server():
    script = "import orbit_client, sys; print(*{'app', 'fastapi', 'sqlalchemy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []


def test_text_in_any_script_fits_up_to_the_entry_limit(client):
    assert client.result("語" * 2_000_000, agent_id="scout")["version"] == 1
