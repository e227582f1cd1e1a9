import pytest

from tests.support.api import refusal


def test_an_agent_goes_from_onboarding_to_live_to_on_shift(owner, scout):
    assert scout.declare(role="Finds leads", department="Sales Ops")["status"] == "onboarding"
    ready = scout.ready(schedule="0 7 * * 1-5", timezone="america/new york")
    assert (ready["status"], ready["next_run_at"]) == ("live", "2030-03-04T12:00:00Z")
    assert scout.declare(role="Finds more leads")["status"] == scout.ready(timeout_seconds=60)["status"] == "live"
    scout.start()
    agent = owner.get("/agents/Scout")
    assert (agent["status"], agent["department"], agent["schedule"]) == ("on_shift", "sales-ops", "0 7 * * 1-5")


@pytest.mark.parametrize(
    ("schedule", "due"),
    [("@daily", "2030-03-04T23:00:00"), ("Every 15m", "2030-03-04T09:15:00"), ("0 9 * * SAT", "2030-03-09T08:00:00")],
)
def test_each_way_of_writing_a_schedule(scout, schedule, due):
    assert scout.ready(schedule=schedule)["next_run_at"].startswith(due)


@pytest.mark.parametrize("schedule", ["0 0 7 * * *", "61 * * * *", "0 0 30 2 *", "every 0m", "@reboot", "mornings"])
def test_a_bad_schedule_is_refused_with_an_example(scout, schedule):
    refused = refusal(scout.ready, schedule=schedule)
    assert (refused.status, "0 7 * * 1-5" in refused.detail) == (422, True)


def test_a_reporting_line_cannot_loop(orbit, scout):
    scout.declare(role="r", reports_to="chief")
    assert refusal(orbit.agent("chief").declare, role="r", reports_to="scout").status == 422


def test_the_owner_sees_a_change_of_instructions_and_can_revert_it(owner, scout):
    scout.ready()
    owner.patch("/agents/scout", instructions="Be brief.")
    scout.update_self(instructions="Add a summary.")
    assert scout.update_self(instructions="Use tables.")["instructions"] == "Be brief.\n\nAdd a summary.\n\nUse tables."
    [item] = owner.inbox("ready_to_file")
    assert refusal(owner.resolve, item, "approve", edits={"paused": True}).status == 422
    owner.resolve(item, "reject")
    assert [scout.start()[name] for name in ("instructions", "instructions_version")] == ["Be brief.", 4]
    owner.post(f"/inbox/{item['id']}/undo")
    assert scout.start()["instructions"].endswith("Use tables.")
    assert len(owner.get("/agents/scout/instructions")["items"]) == 5


def test_at_the_size_limit_the_refusal_says_to_condense(scout):
    scout.update_self(instructions="x" * 7_999)
    assert "mode replace" in refusal(scout.update_self, instructions="More").detail
    assert refusal(scout.update_self, instructions="Short", mode="replace", expected_version=0).status == 409
    assert scout.update_self(instructions="Short", mode="replace", expected_version=1)["version"] == 2


def test_reported_cost_is_summed_for_the_month(owner, scout, clock):
    scout.start(cost_usd=9), scout.finish()
    clock.advance(days=30)
    scout.start(run_id="r", cost_usd=0.25), scout.start(run_id="r", cost_usd=0.5, deliver="none"), scout.finish()
    scout.start(), scout.finish(cost_usd=1)
    assert owner.get("/agents/scout")["month_cost_usd"] == 1.5


@pytest.mark.parametrize("empty", ["", " ", "null"])
def test_only_null_lifts_an_agents_limits(owner, scout, empty):
    limits = {"monthly_budget_usd": 10, "schedule": "0 7 * * *", "department": "sales", "project": "acme"}
    scout.ready()
    owner.patch("/agents/scout", **limits)
    before = owner.get("/agents/scout")
    for name in limits:
        refused = refusal(owner.patch, "/agents/scout", **{name: empty})
        assert (refused.status, name in refused.detail) == (422, True)
    assert owner.get("/agents/scout") == before
    after = owner.patch("/agents/scout", **dict.fromkeys(limits))
    assert [after[name] for name in limits] == [None] * 4
