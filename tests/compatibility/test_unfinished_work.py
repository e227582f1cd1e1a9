"""What 1.0.0 had not finished when it was upgraded. `unfinished_work.py` shows how these files were made."""

import json
import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from datetime import timedelta

import pytest
from standardwebhooks import Webhook

from app.core.settings import Settings
from mac_agent.calls import Call
from tests.compatibility.old_code import STORED
from tests.support import needs
from tests.support.receiver import deliver
from tests.support.servers import environment, serving


@pytest.fixture
def interrupted(home, clock, receiver):
    """Today's server, on the home of a 1.0.0 that was stopped an hour ago."""
    with tarfile.open(STORED / "interrupted.tar.xz") as archive:
        archive.extractall(home, filter="data")
    settings = Settings(home=home, listen_port=0, timezone="Europe/Berlin", embedding_model="none")
    with closing(sqlite3.connect(settings.sqlite_path)) as database, database:
        # The port that listened then may be another program's now.
        for table, column in (("destinations", "url"), ("outbox", "url"), ("agents", "wake_url")):
            database.execute(f"UPDATE {table} SET {column} = ? WHERE {column} IS NOT NULL", [receiver.url])
        (secret,) = database.execute("SELECT signing_secret FROM destinations").fetchone()
    clock.advance(days=1, hours=1)
    with serving(settings, clock) as orbit:
        orbit.signing_secret = secret
        yield orbit


def test_waiting_notices_are_delivered_once(interrupted, receiver):
    deliver(interrupted)
    deliver(interrupted)
    (headers, hook), (_, wake) = sorted(receiver.calls, key=lambda call: b"hops" in call[1])
    sent = Webhook(interrupted.signing_secret).verify(hook, headers)
    assert (sent["type"], sent["data"]["title"]) == ("message.sent", "And then samovars.")
    assert json.loads(wake) == {"agent_id": "scout", "reason": "message", "hops": 0}


def test_spooled_reports_arrive_whole(interrupted, home):
    owner = interrupted.owner
    shutil.copytree(STORED / "spool", home / "spool")
    # A report of 1.0.0 goes out with the next run of its own agent.
    for agent in ("copier", "disk", "printer"):
        subprocess.run(
            [needs.program("orbit"), "run", "--agent", agent, "--", "true"], env=environment(home), check=True
        )
    assert list((home / "spool").iterdir()) == []

    def arrived(agent):
        _next, listed = owner.get("/runs", agent_id=agent)["items"]
        run = owner.get(f"/runs/{listed['id']}")
        (entry,) = [owner.get(f"/entries/{item['id']}") for item in run["shipped"]]
        assert run["summary"].startswith("Reported late; it ran at 2026-12-31T06:3")
        return run, [event["message"] for event in run["events"]], entry

    run, events, entry = arrived("copier")
    assert (run["status"], events, entry["content"].strip()) == (
        "completed",
        ["Copying", "Checking"],
        "12 files copied",
    )

    run, events, entry = arrived("disk")
    assert (run["status"], run["task"], events) == ("completed", "Measure", ["Mounting", "Größe messen"])
    assert entry["content"].strip() == "41 % used\n記録"
    assert (entry["project"], entry["title"], entry["ref"]) == ("ops", "Disk space", "disk")

    run, events, entry = arrived("printer")
    assert (run["status"], events) == ("failed", ["No paper"]) and run["summary"].endswith("Exit status 3: No paper")
    assert (entry["content"].strip(), entry["tags"]) == ("Half a list", ["failed"])


@pytest.fixture
def notes(mac):
    """The Notes app of a Mac that has the journal of 1.0.0."""
    (mac.home / ".orbit-mac").mkdir(parents=True, exist_ok=True)
    shutil.copy(STORED / "journal.db", mac.home / ".orbit-mac")
    mac.configure()
    return mac.fakes.notes.start()


def repeat(mac, call_id):
    """The server hands the call over again, and the owner approves any card."""
    return mac.agent.call(Call("create_note", {"title": "Again", "body": "Tea"}, mac.caller, call_id), lambda _: {})


def test_the_journal_keeps_a_call_from_being_done_twice(mac, notes):
    statuses = [repeat(mac, call_id).status for call_id in ("done", "declined", "cut-off")]
    assert statuses == ["succeeded", "declined", "unknown"]
    assert repeat(mac, "done").data["title"] == "done"

    mac.now += timedelta(days=30)
    mac.configure()
    assert repeat(mac, "done").status == "unknown"
    assert notes.all() == []


def test_a_card_in_the_journal_is_carried_out_once_as_it_was_shown(mac, notes):
    assert [repeat(mac, "waiting").status for _ in range(2)] == ["succeeded", "succeeded"]
    assert [note["name"] for note in notes.all()] == ["waiting"]
