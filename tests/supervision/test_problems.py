from app.background import Presence
from tests.support.api import refusal


def problems(owner):
    return [(item["kind"], item["count"]) for item in owner.inbox()]


def run(agent, content=None, **closing):
    agent.start()
    if content:
        agent.result(content=content)
    agent.finish(**closing)


def test_missed_runs_are_one_item_that_the_next_run_clears(orbit, owner, scout, clock):
    scout.ready(schedule="every 15m", grace_seconds=60)
    for minutes, expected in ((15, []), (2, [("missed_run", 1)]), (30, [("missed_run", 3)])):
        clock.advance(minutes=minutes)
        orbit.sweep("flag_missed_runs")
        assert problems(owner) == expected
    run(scout)
    assert problems(owner) == []


def test_a_run_far_ahead_of_its_time_does_not_count_for_it(orbit, owner, scout, clock):
    scout.ready(schedule="30 10 * * *")
    run(scout)
    clock.advance(minutes=41)
    orbit.sweep("flag_missed_runs")
    assert problems(owner) == [("missed_run", 1)]


def test_a_paused_agent_raises_nothing_and_owes_nothing_when_resumed(orbit, owner, scout, clock):
    scout.ready(schedule="@hourly"), scout.start()
    owner.patch("/agents/scout", paused=True)
    clock.advance(days=2)
    orbit.sweep("flag_missed_runs", "mark_silent_runs")
    owner.patch("/agents/scout", paused=False)
    orbit.sweep("flag_missed_runs")
    assert problems(owner) == []


def test_orbit_does_not_blame_agents_for_its_own_absence(orbit, owner, scout, clock):
    scout.ready(schedule="@hourly"), scout.start()
    orbit.runtime.component(Presence).mark()
    clock.advance(hours=9, minutes=30)
    orbit.runtime.component(Presence).mark()
    orbit.sweep("flag_missed_runs", "mark_silent_runs")
    assert problems(owner) == []
    clock.advance(minutes=41)
    orbit.sweep("flag_missed_runs", "mark_silent_runs")
    assert sorted(problems(owner)) == [("incomplete_run", 1), ("missed_run", 1)]


def test_a_clock_that_is_set_back_does_not_leave_an_agent_unwatched(orbit, owner, scout, clock):
    clock.advance(days=365)
    scout.ready(schedule="@hourly"), orbit.runtime.component(Presence).mark()
    clock.advance(days=-365)
    orbit.runtime.component(Presence).mark()
    assert owner.get("/agents/scout")["next_run_at"] == "2030-03-04T10:00:00Z"


def test_a_run_that_finishes_a_task_is_not_empty(owner, scout):
    run(scout, "Leads"), run(scout), run(scout)
    task = owner.post("/tasks", title="Send the mail", assignee="scout")
    scout.start(), scout.task_claim(), scout.task_update(id=task["id"], status="done"), scout.finish()
    assert "empty_runs" not in dict(problems(owner))


def test_three_clean_empty_runs_in_a_row_from_an_agent_that_used_to_file(orbit, owner, scout):
    for _ in range(3):
        run(scout)
    run(scout, "Leads"), run(scout), run(scout)
    assert problems(owner) == []
    run(scout), run(scout)
    assert problems(owner) == [("empty_runs", 2)]
    run(scout, "Leads")
    assert problems(owner) == []

    owner.patch("/agents/scout", alert_on_empty=False)
    for _ in range(3):
        run(scout)
    assert problems(owner) == []


def test_past_its_budget_an_agent_is_paused_in_the_middle_of_a_run(owner, scout):
    run(scout, cost_usd=6)
    owner.patch("/agents/scout", monthly_budget_usd=10)
    assert not scout.start(run_id="r", cost_usd=4)["paused"]
    assert scout.start(run_id="r", cost_usd=4.01)["paused"]
    scout.finish(cost_usd=5)
    assert [item["title"] for item in owner.inbox()] == [
        "scout is paused: it has spent $10.01 of its $10.00 this month"
    ]
    owner.patch("/agents/scout", monthly_budget_usd=20, paused=False)
    assert (problems(owner), scout.start()["paused"]) == ([], False)


def test_old_events_are_pruned_and_the_vault_is_not(orbit, owner, scout, clock):
    scout.start(run_id="old"), scout.event(message="Old"), scout.result(content="Walrus"), scout.finish()
    vars(orbit.runtime.settings)["event_retention_days"] = 90
    clock.advance(days=91)
    scout.start(run_id="new"), scout.event(message="New")
    orbit.sweep("number_feed", "prune_old_events")
    assert [len(owner.get(f"/runs/{name}")["events"]) for name in ("old", "new")] == [0, 1]
    assert len(owner.get("/runs/old")["shipped"]) == len(scout.search(query="walrus")["hits"]) == 1


def test_a_silent_job_that_once_printed_an_error_is_not_expected_to_file(owner, scout):
    run(scout, "No such file", status="failed")
    for _ in range(4):
        run(scout)
    assert problems(owner) == []


def test_a_failed_runs_output_is_no_recovery_from_empty_runs(owner, scout):
    run(scout, "Leads"), run(scout), run(scout), run(scout)
    run(scout, "No such file", status="failed")
    assert sorted(problems(owner)) == [("empty_runs", 1), ("failed_run", 1)]


def test_dismiss_holds_until_the_agent_recovers(orbit, owner, scout, clock):
    def go_wrong():
        run(scout), run(scout), run(scout)
        clock.advance(hours=2)
        orbit.sweep("flag_missed_runs")

    scout.ready(schedule="@hourly"), run(scout, "Leads"), go_wrong()
    assert [owner.resolve(item, "dismiss")["kind"] for item in owner.inbox()] == ["missed_run", "empty_runs"]
    clock.advance(hours=2), orbit.sweep("flag_missed_runs")
    assert problems(owner) == []
    run(scout)
    assert problems(owner) == []
    run(scout, "More leads"), go_wrong()
    assert [kind for kind, _ in problems(owner)] == ["missed_run", "empty_runs"]


def test_dismissing_a_failure_hides_its_repeats_and_no_other_failure(owner, scout):
    run(scout, status="failed", summary="No login")
    owner.resolve(owner.inbox()[0], "dismiss")
    run(scout, status="failed", summary="No login")
    assert problems(owner) == []
    run(scout, status="failed", summary="Disk full")
    assert problems(owner) == [("failed_run", 1)]


def test_an_archived_agent_leaves_no_problem_behind(owner, scout):
    run(scout, status="failed")
    owner.patch("/agents/scout", archived=True)
    assert problems(owner) == []


def test_empty_ids_do_not_resolve_all_of_an_agents_items(owner, scout):
    run(scout, "Leads")
    assert (
        "ids is empty" in refusal(owner.post, "/inbox/resolve", resolution="approve", ids="", agent_id="scout").detail
    )
    assert len(owner.inbox("ready_to_file")) == 1
