"""Which run gets a call that names none."""

import pytest

from tests.support.api import refusal


def outcomes(owner):
    """Oldest first."""
    return [(run["status"], run["summary"], run["cost_usd"]) for run in reversed(owner.get("/runs")["items"])]


@pytest.mark.parametrize("sign_of_life", ["event", "search", "heartbeat"])
def test_a_close_or_a_write_is_refused_while_two_runs_are_at_work(orbit, owner, scout, sign_of_life):
    scout.start(run_id="a"), scout.start(run_id="b")
    arguments = {"event": {"message": "x"}, "search": {"query": "x"}, "heartbeat": {"status": "running"}}
    scout.call(sign_of_life, run_id="a", **arguments[sign_of_life])
    orbit.runtime.settle()
    for refused in (refusal(scout.finish, "failed"), refusal(scout.result, content="x")):
        assert (refused.status, refused.code, "a, b" in refused.detail) == (409, "ambiguous_run", True)
    scout.finish("failed", run_id="a"), scout.finish()
    assert outcomes(owner) == [("failed", None, None), ("completed", None, None)]


def test_a_read_is_answered_in_the_project_of_two_runs_at_work(scout):
    scout.result(content="Walrus pay", project="hr")
    scout.start(run_id="a", project="acme"), scout.start(run_id="b", project="acme")
    filed = scout.result(content="Walrus plan", run_id="a")
    assert [hit["id"] for hit in scout.search(query="walrus")["hits"]] == [filed["id"]]


def test_runs_after_a_crashed_one_need_no_run_id_and_never_complete_it(orbit, owner, scout):
    scout.start(), scout.event(message="About to crash"), scout.search(query="x")
    for day in ("Monday", "Tuesday"):
        run_id = scout.start()["run_id"]
        orbit.runtime.settle()
        scout.result(content=day)
        for closed in (scout.finish(summary=day), scout.finish(summary=day)):
            assert (closed["run_id"], len(closed["shipped"])) == (run_id, 1)
    assert [status for status, _, _ in outcomes(owner)] == ["running", "completed", "completed"]


@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_a_second_close_shows_that_both_lived_and_each_run_ends_with_its_own_outcome(owner, scout, first, second):
    scout.start(run_id="a"), scout.start(run_id="b")
    scout.finish("failed", summary="No login", cost_usd=5)
    assert refusal(scout.finish, summary="Fine", cost_usd=1).code == "ambiguous_run"
    scout.finish(summary="Fine", cost_usd=1, run_id=second)
    expected = {first: ("failed", "No login", 5), second: ("completed", "Fine", 1)}
    assert outcomes(owner) == [expected["a"], expected["b"]]


def test_a_message_outlives_a_close_that_went_to_the_wrong_run(owner, scout):
    scout.start(run_id="a")
    owner.post("/messages", to="agent:scout", text="Stop emailing")
    scout.start(run_id="b"), scout.finish(), scout.finish("failed", run_id="b")
    assert [each["text"] for each in scout.start()["pending_messages"]] == ["Stop emailing"]


def test_a_run_that_called_after_the_newer_one_closed_needs_no_run_id(owner, scout):
    scout.start(run_id="a"), scout.start(run_id="b"), scout.finish()
    scout.event(message="Still here", run_id="a"), scout.finish("failed")
    assert [status for status, _, _ in outcomes(owner)] == ["failed", "completed"]


def test_a_close_with_no_open_run_is_a_run_of_its_own_unless_it_is_a_retry(owner, scout, clock):
    scout.finish(cost_usd=1), scout.finish(cost_usd=1)
    clock.advance(hours=1)
    scout.finish(cost_usd=1), scout.finish("failed", cost_usd=2)
    assert outcomes(owner) == [("completed", None, 1), ("completed", None, 1), ("failed", None, 2)]
    assert [item["kind"] for item in owner.inbox()] == ["failed_run"]


def test_a_late_close_goes_to_the_silent_run_of_the_project_that_it_names(owner, scout, clock):
    scout.start(run_id="slow", project="hr")
    clock.advance(hours=1)
    scout.start(run_id="other", project="acme")
    assert scout.finish(project="hr")["run_id"] == "slow"


def test_the_owner_hears_of_a_failure_after_a_run_has_closed(owner, scout):
    scout.start(run_id="r"), scout.finish(summary="Sent")
    scout.finish("failed", run_id="r", summary="The mail bounced")
    assert [item["title"] for item in owner.inbox()] == ["scout failed: The mail bounced"]
    assert "The mail bounced" in owner.get("/runs/r")["events"][0]["message"]


def test_a_silent_runs_work_does_not_fall_into_another_project(scout, clock):
    scout.start(run_id="slow", project="hr")
    clock.advance(hours=1)
    assert "slow in hr" in refusal(scout.result, content="Salaries").detail
    assert scout.result(content="Menu", project="general")["project"] == "general"
    clock.advance(days=2)
    assert scout.result(content="Weather")["project"] == "general"


@pytest.mark.parametrize("after_a_crash", [False, True])
def test_a_second_close_in_other_words_is_one_run_and_a_failure_is_another(owner, scout, clock, after_a_crash):
    if after_a_crash:
        scout.start()
    scout.start(run_id="r"), scout.finish(summary="Sent", cost_usd=1, tokens=900)
    clock.advance(minutes=3)
    assert scout.finish(summary="All sent", cost_usd=1.25, tokens=950)["run_id"] == "r"
    assert [each["message"] for each in owner.get("/runs/r")["events"]] == ["Closed again: All sent"]
    scout.finish("failed", summary="No login", cost_usd=2), scout.finish("failed", summary="Login broke", cost_usd=2)
    assert outcomes(owner)[after_a_crash:] == [("completed", "Sent", 1.25), ("failed", "No login", 2)]
    assert [item["title"] for item in owner.inbox()] == ["scout failed: No login"]


def test_closes_with_other_costs_or_of_jobs_that_never_open_are_not_folded(owner, scout):
    scout.start(), scout.finish(cost_usd=1), scout.finish(cost_usd=2)
    scout.finish("failed", summary="File A"), scout.finish("failed", summary="File B")
    assert (len(outcomes(owner)), owner.get("/agents/scout")["month_cost_usd"]) == (4, 3)


def test_a_crashed_run_in_another_project_holds_up_nothing(owner, scout):
    scout.start(project="hr"), scout.start(project="acme")
    assert (
        scout.result(content="Walrus plan")["project"] == scout.search(query="walrus")["hits"][0]["project"] == "acme"
    )
    scout.finish()
    assert [status for status, _, _ in outcomes(owner)] == ["running", "completed"]


def test_every_tool_takes_the_ids_that_clients_add_to_each_call(owner, scout):
    scout.declare(role="Finds leads", run_id="r", request_id="1"), scout.ready(run_id="r", request_id="1")
    run_id = scout.start(request_id="1")["run_id"]
    assert scout.start(request_id="1")["run_id"] == run_id
    scout.search(query="x", request_id="1")
    assert scout.finish(request_id="1")["run_id"] == run_id != scout.start(request_id="1")["run_id"]
