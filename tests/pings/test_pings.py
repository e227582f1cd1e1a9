import logging

import pytest

from app.core.logs import _Formatter
from app.pings.models import PingUrl
from app.transfer.revocations import revoke_again
from tests.support.api import refusal


@pytest.fixture
def url(owner):
    return owner.post("/agents/backup/ping-url", create=True, schedule="every 1h")["url"]


@pytest.fixture
def ping(orbit, url, clock):
    def ping(ending="", body=None, method=None):
        clock.advance(seconds=1)
        answer = orbit.http.request(method or ("POST" if body else "GET"), url + ending, content=body)
        assert (answer.status_code, answer.text) == (200, "" if method == "HEAD" else "OK")

    return ping


def runs(owner):
    """Oldest first: the status, summary and events of each."""
    found = [owner.get(f"/runs/{run['id']}") for run in reversed(owner.get("/runs")["items"])]
    return [(run["status"], run["summary"], [event["message"] for event in run["events"]]) for run in found]


def problems(owner):
    return [item["kind"] for item in owner.inbox()]


def test_each_signal_of_healthchecks_does_what_it_does_there(orbit, owner, ping, clock):
    ping(method="HEAD"), ping("/"), ping("/0?create=1&rid=")
    assert [status for status, _, _ in runs(owner)] == ["completed"] * 3
    ping("/start"), ping("/log", "Half way"), ping("/3", "Copying\r\n\x1b[31mDisk full\x1b[0m\n")
    assert runs(owner)[3:] == [("failed", "Exit status 3: Disk full", ["Half way", "Copying\nDisk full"])]
    ping("/log", "Still here")
    assert (problems(owner), len(runs(owner))) == (["failed_run"], 4)
    ping()
    assert problems(owner) == []
    assert owner.get("/agents/backup")["month_runs_without_cost"] == 0

    clock.advance(minutes=71)
    ping("/log", "A log is no run")
    orbit.sweep("flag_missed_runs")
    assert problems(owner) == ["missed_run"]
    ping("/fail")
    assert problems(owner) == ["failed_run"]


def test_an_end_finds_its_start(orbit, owner, ping, clock):
    ping("/start?rid=a"), ping("/start?rid=b"), ping("/fail?rid=a"), ping("/fail?rid=a"), ping("?rid=b", "B is done")
    ping("/start?rid=a"), ping("?rid=a")
    assert [run[:2] for run in runs(owner)] == [("failed", None), ("completed", "B is done"), ("completed", None)]

    # A job that keeps starting and never ends is noticed, and an end that comes late still closes its run.
    for _ in range(2):
        ping("/start")
        clock.advance(minutes=16)
    orbit.sweep("mark_silent_runs")
    assert problems(owner) == ["incomplete_run"]
    ping()
    assert (problems(owner), runs(owner)[3:]) == ([], [("completed", None, ["Started again before it had ended"])])

    ping("/start")
    owner.patch("/agents/backup", paused=True)
    ping(), ping("/start"), ping("/fail")
    assert [status for status, _, _ in runs(owner)[4:]] == ["completed"]


def test_any_body_is_taken(owner, ping):
    for body in ("Größe 5".encode("cp1252"), "Größe 5".encode("utf-16"), "Größe 5".encode("utf-8-sig")):
        ping(body=body)
    ping(body=b"\x00\xff\x80\xc3\xa9")
    ping("/1", "First\n" + "é" * 1_000_000 + "\nThe cause")
    *texts, _binary, (_, summary, [long]) = runs(owner)
    assert [summary for _, summary, _ in texts] == ["Größe 5"] * 3
    assert (summary, long[:7], len(long) < 10_000) == ("Exit status 1: The cause", "First\né", True)
    assert "[1,990,016 bytes left out]" in long


def test_the_url_is_a_secret_that_can_be_replaced(orbit, owner, url, ping, caplog):
    with caplog.at_level(logging.INFO, "app.requests"):
        ping()
        assert orbit.http.get(url + "/finish").status_code == 404
    logged = [_Formatter(as_json=True).format(each) for each in caplog.records if each.name.startswith("app")]
    metrics = orbit.http.get("/metrics", headers={"Authorization": f"Bearer {owner.key}"}).text
    assert len(logged) == 2
    assert url[-36:] not in f"{logged}{metrics}{owner.get('/agents/backup')}"
    assert "Did you mean 'backup'" in refusal(owner.post, "/agents/backups/ping-url").detail

    other = owner.post("/agents/db/ping-url", create=True)["url"]
    owner.post("/agents/backup/move", to="db")
    assert [orbit.http.get(each).status_code for each in (url, other)] == [200, 200]
    new = owner.post("/agents/db/ping-url")["url"]
    with orbit.runtime.database.write() as session:
        # As in a backup from before it was replaced.
        session.query(PingUrl).update({"revoked_at": None})
        revoke_again(session, [orbit.home])
    assert [orbit.http.get(each).status_code for each in (url, other, new)] == [404, 404, 200]
    owner.delete("/agents/db/ping-url")
    assert orbit.http.get(new).status_code == 404
