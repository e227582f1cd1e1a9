"""Some clients send every argument of a tool, with an empty value in each that they have no use for."""

import pytest

GAPS = ["", "  ", "null", None, False, [], 0]


def test_an_empty_or_lower_value_erases_nothing_that_a_run_reported(owner, scout):
    scout.start(run_id="r", task="Find leads", summary="Two so far", cost_usd=4, tokens=900)
    scout.start(run_id="r", cost_usd=3, tokens=800)
    for status in ("running", "idle"):
        for gap in GAPS:
            texts = dict.fromkeys(("task", "project", "surface", "summary", "max_chars"), gap)
            scout.heartbeat(status=status, run_id="r", cost_usd=0, tokens=0, **texts)
    run = owner.get("/runs/r")
    assert [run[name] for name in ("task", "summary", "cost_usd", "tokens")] == ["Find leads", "Two so far", 4, 900]
    assert owner.get("/agents/scout")["month_cost_usd"] == 4


def test_a_free_run_costs_nothing_rather_than_an_unknown_sum(owner, scout):
    scout.start(run_id="r"), scout.finish(cost_usd=0)
    assert owner.get("/runs/r")["cost_usd"] == 0


def test_empty_values_in_declare_and_ready_reset_nothing(owner, scout):
    profile = {"name": "Scout", "department": "sales", "project": "acme", "surface": "n8n", "cadence": "Daily"}
    timing = {"schedule": "@daily", "timezone": "Asia/Tokyo", "grace_seconds": 90, "timeout_seconds": 60}
    scout.declare(role="Finds leads", reports_to="chief", **profile), scout.ready(**timing)
    before = owner.get("/agents/scout")
    for gap in GAPS:
        scout.declare(role="Finds leads", reports_to=gap, **dict.fromkeys(profile, gap))
        scout.ready(**dict.fromkeys(timing, gap))
    scout.ready(**timing | {"grace_seconds": 0})
    assert owner.get("/agents/scout") == before


@pytest.mark.parametrize(("more", "grace"), [({}, 0), ({"timeout_seconds": 0}, 600)])
def test_a_first_schedule_has_no_grace_only_if_that_was_meant(owner, scout, more, grace):
    scout.ready(schedule="@daily", grace_seconds=0, **more)
    assert owner.get("/agents/scout")["grace_seconds"] == grace
