"""A report that arrives after those of later runs."""

from datetime import timedelta

import pytest


def open_late(scout, clock, **ago):
    began = clock.now - timedelta(**ago)
    times = {"started_at": began.isoformat(), "ended_at": (began + timedelta(minutes=1)).isoformat()}
    scout.start(run_id="monday", deliver="none", **times)
    return began


@pytest.mark.parametrize(("monday", "tuesday", "alerts"), [("failed", "idle", []), ("idle", "failed", ["failed_run"])])
def test_it_keeps_its_own_time_and_changes_nothing_that_is_newer(owner, scout, clock, monday, tuesday, alerts):
    scout.ready(schedule="every 1d"), scout.start()
    entry = scout.result(ref="a", content="TUESDAY")
    before = owner.get("/agents/scout")
    began = open_late(scout, clock, days=1)
    assert scout.finish(tuesday, summary="Tuesday")["run_id"] != "monday"
    scout.result(ref="a", content="MONDAY", run_id="monday"), scout.finish(monday, run_id="monday")

    assert [scout.read(id=entry["id"], version=n)["content"] for n in (None, 2)] == ["TUESDAY", "MONDAY"]
    assert [item["kind"] for item in owner.inbox() if item["kind"] != "result"] == alerts
    after, late = owner.get("/agents/scout"), owner.get("/runs")["items"][-1]
    assert (after["last_run_at"], after["next_run_at"]) == (before["last_run_at"], before["next_run_at"])
    assert (late["run_id"], late["ended_at"][:16]) == ("monday", f"{began + timedelta(minutes=1):%Y-%m-%dT%H:%M}")
    assert scout.start()["last_run"]["summary"] == "Tuesday"


@pytest.mark.parametrize(("hours", "alerts"), [(1, ["failed_run"]), (25, ["failed_run", "missed_run"])])
def test_the_newest_report_counts_but_answers_only_its_own_due_time(orbit, owner, scout, clock, hours, alerts):
    scout.ready(schedule="every 1d"), scout.result(ref="a", content="SUNDAY")
    clock.advance(days=2, hours=1)
    orbit.sweep("flag_missed_runs")
    open_late(scout, clock, hours=hours)
    entry = scout.result(ref="a", content="MONDAY", run_id="monday")
    scout.finish("failed", run_id="monday")
    assert scout.read(id=entry["id"])["content"] == "MONDAY"
    assert sorted(item["kind"] for item in owner.inbox() if item["kind"] != "result") == alerts
