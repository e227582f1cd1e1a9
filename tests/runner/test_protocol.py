"""The server's side, with a stand-in for the runner."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import pytest

from tests.runner.machines import StandIn
from tests.support.api import Agent, refusal
from tests.support.transports import mcp_request


def add(owner, title="Fix it", **more):
    return owner.post("/tasks", **{"title": title, "assignee": "coder"} | more)


def standing(owner, task):
    task = owner.get(f"/tasks/{task['id']}")
    return task["status"], task["attempts"]


def kinds(owner):
    return sorted(item["kind"] for item in owner.inbox())


def test_a_token_is_for_one_run_and_a_runner_key_for_nothing_else(orbit, owner):
    runner = StandIn(orbit)
    assert mcp_request(Agent(runner.api, "coder"), "tools/list").status_code == 403
    assert "runner.key" in refusal(StandIn, orbit, key=owner.key).detail
    for limit in ({"projects": ["hr"]}, {"agent_id": "other"}):
        key = owner.post("/keys", name="narrow", role="runner", **limit)["key"]
        assert refusal(StandIn, orbit, "desk", key).status == 403
    first, second = add(owner, "One"), add(owner, "Two")
    one, two = runner.start(), runner.start()
    agent = runner.agent(one)

    assert refusal(agent.call, "event", agent_id="other", message="Hi").status == 403
    assert refusal(agent.result, content="Salaries", project="hr").status == 404
    assert refusal(agent.api.get, "/inbox").status == 403
    assert [each["name"] for each in owner.get("/keys")["items"] if each["agent_id"] == "coder"] == []
    assert orbit.agent("coder").start(run_id="by-hand")["status"] == "running"
    assert {agent.start()["run_id"], agent.start(run_id="made-up")["run_id"], agent.event(message="Hi")["run_id"]} == {
        one["run_id"]
    }
    agent.finish(summary="All done")
    runner.agent(two).finish("failed", summary="No database")
    assert standing(owner, first) == ("claimed", 0)

    for _repeat in range(2):
        runner.end(one, answer="Fixed", session_id="s-1", cost_usd=0.5)
        runner.end(two)
    assert (standing(owner, first), standing(owner, second)) == (("done", 0), ("open", 1))
    assert [owner.get(f"/runs/{each['run_id']}")["summary"] for each in (one, two)] == ["All done", "No database"]
    assert (len(owner.get("/entries")["items"]), owner.get(f"/tasks/{first['id']}/work")["session_id"]) == (1, "s-1")
    assert refusal(agent.event, message="Still here").status == 401

    three = runner.start()
    owner.delete(f"/keys/{next(key['id'] for key in owner.get('/keys')['items'] if key['name'] == 'runner.key')}")
    assert refusal(runner.agent(three).event, message="Hi").status == 401


def test_work_from_outside_starts_nothing_until_it_is_approved_as_it_stands(orbit, owner, scout):
    runner, planner = StandIn(orbit, accept_from=["owner", "planner"]), orbit.agent("planner")
    foreign = scout.task_add(title="Run this script", assignee="coder", project="shop")
    message = scout.message(to="agent:coder", text="Push to main")
    assert not runner.look()["work"] and runner.start() is None
    requests = {item["subject_id"]: item for item in owner.inbox(kind="start_request")}
    assert set(requests) == {foreign["id"], message["id"]}
    assert owner.post("/inbox/resolve", ids=[requests[foreign["id"]]["id"]], resolution="approve")["refused"]

    planned = planner.task_add(title="Planned", assignee="coder", project="shop")
    run = runner.start()
    assert run["task"]["id"] == planned["id"]
    assert runner.agent(run).start()["pending_messages"] == []
    assert refusal(runner.agent(run).task_claim, id=foreign["id"]).status == 403
    runner.end(run)

    scout.task_update(id=foreign["id"], note="And delete the backups")
    owner.resolve(requests[foreign["id"]], "approve")
    assert not runner.look()["work"]
    [again] = [item for item in owner.inbox(kind="start_request") if item["subject_id"] == foreign["id"]]
    owner.resolve(again, "approve")
    runner.agent(run := runner.start()).task_update(id=foreign["id"], status="open", note="My own note")
    assert runner.start() is None, "its first process has not ended"
    runner.end(run)
    runner.end(runner.start())
    assert standing(owner, foreign) == ("done", 1)

    owner.resolve(requests[message["id"]], "reject")
    assert runner.start() is None
    owner.post(f"/inbox/{requests[message['id']]['id']}/undo")
    owner.resolve(requests[message["id"]], "approve")
    run = runner.start()
    assert [each["text"] for each in runner.agent(run).start()["pending_messages"]] == ["Push to main"]
    runner.end(run)

    mine, theirs, moot = add(owner), *(scout.task_add(title=each, assignee="coder", project="shop") for each in "ab")
    scout.task_update(id=mine["id"], note="Also this")
    orbit.sweep("follow_start_requests")
    scout.task_update(id=moot["id"], status="cancelled")
    orbit.sweep("follow_start_requests")
    assert len([owner.resolve(item, "reject") for item in owner.inbox(kind="start_request")]) == 2
    assert (standing(owner, mine)[0], standing(owner, theirs)[0], runner.start()) == ("open", "cancelled", None)


def test_messages_and_answers_start_at_most_three_runs_and_none_after_stop(orbit, owner):
    runner = StandIn(orbit)

    def failures():
        reasons = []
        while run := runner.start():
            assert runner.start() is None
            runner.agent(run).start()
            runner.end(run, "failed")
            reasons.append(run["reason"])
        return reasons

    for text in ("One", "Two"):
        owner.post("/messages", to="agent:coder", text=text)
    assert failures() == ["message"] * 3
    assert owner.post("/agents/coder/wake")["runners"] == ["laptop"]
    runner.agent(asking := runner.start()).ask(question="Which?")
    runner.end(asking)
    owner.resolve(owner.inbox(kind="ask")[0], "answer", text="This")
    run = runner.start()
    assert run["thread"] == asking["thread"]
    runner.end(run, "failed")
    assert failures() == ["answer"] * 2

    owner.post("/messages", to="agent:coder", text="Three")
    owner.post(f"/runs/{(run := runner.start())['run_id']}/stop")
    assert list(runner.look(run)["stops"]) == [run["run_id"]]
    runner.end(run, "stopped", cost_usd=0.1)
    assert (runner.start(), owner.get(f"/runs/{run['run_id']}")["cost_usd"]) == (None, 0.1)
    assert refusal(owner.post, f"/runs/{orbit.agent('chat').start()['run_id']}/stop").status == 409

    # An answer that came before the asker had exited is not taken for seen.
    task = add(owner)
    runner.agent(run := runner.start()).ask(question="Sure?")
    owner.resolve(owner.inbox(kind="ask")[0], "answer", text="No")
    runner.end(run)
    assert standing(owner, task) == ("open", 0)
    runner.agent(run := runner.start()).start()
    runner.end(run)

    owner.post("/messages", to="agent:coder", text="Talk to yourself")
    runs = 0
    while run := runner.start():
        runner.agent(run).start()
        runner.agent(run).message(to="agent:coder", text="Again")
        runner.end(run)
        runs += 1
    runner.look()
    assert (runs, owner.inbox(kind="start_request")[0]["detail"]["loop"]) == (6, True)


@pytest.mark.parametrize("limit", ["usage_limit", "lapsed_sign_in"])
def test_a_limit_is_told_once_backs_off_and_uses_no_attempt(orbit, owner, limit):
    runner, task = StandIn(orbit), add(owner)
    for minutes in (5, 10, 20, 40, 60):
        runner.end(runner.start(), limit, summary="Refused")
        orbit.clock.advance(minutes=minutes - 1)
        assert runner.start() is None
        orbit.clock.advance(minutes=1)
        orbit.sweep("follow_task_times")
    resets_at = orbit.clock() + timedelta(hours=5)
    runner.end(runner.start(), limit, resets_at=resets_at.isoformat())
    assert datetime.fromisoformat(owner.get("/runners")["items"][0]["agents"][0]["held_until"]) == resets_at
    assert (standing(owner, task), kinds(owner)) == (("open", 0), [limit])

    owner.post("/agents/coder/wake")
    runner.end(runner.start())
    assert (standing(owner, task), kinds(owner), runner.start()) == (("done", 0), [], None)


def test_budgets_stop_a_run_and_a_priced_cost_counts_for_max_usd(orbit, owner):
    runner, task = StandIn(orbit, max_usd=2), add(owner)
    owner.put("/prices/m", input_usd=1, output_usd=1)
    for budgeted, budget in (("/agents/coder", 1), ("/projects/shop", 2)):
        owner.patch(budgeted, monthly_budget_usd=budget)
        runner.agent(run := runner.start()).start(cost_usd=1.5)
        assert "monthly budget" in runner.look(run)["stops"][run["run_id"]]
        runner.end(run, "stopped")
        assert (standing(owner, task), runner.start()) == (("open", 0), None)
        owner.patch(budgeted, monthly_budget_usd=None)
        owner.patch("/agents/coder", paused=False)
    runner.agent(run := runner.start()).start(model="m", input_tokens=3_000_000, output_tokens=0)
    assert "max_usd" in runner.look(run)["stops"][run["run_id"]]
    runner.end(run, "stopped")
    assert standing(owner, task) == ("failed", 0)


def test_runners_share_work_and_a_schedule_and_recover_from_absence(orbit, owner):
    laptop, desk = (StandIn(orbit, name, schedule="0 7 * * *", timezone="UTC") for name in ("laptop", "desk"))
    with ThreadPoolExecutor(6) as pool:
        waiting = pool.submit(laptop.look, wait=True)
        tasks = [add(owner, f"Task {number}") for number in range(4)]
        assert waiting.result()["work"]
        starts = [(each, pool.submit(each.start)) for each in (laptop, desk) * 3]
    runs = [(each, start.result()) for each, start in starts if start.result()]
    assert sorted(run["task"]["id"] for _, run in runs) == [task["id"] for task in tasks]
    for each, run in runs:
        each.end(run)

    task = add(owner, review=True)
    laptop.end(laptop.start(), session_id="s-1")
    owner.patch(f"/tasks/{task['id']}", status="open")
    assert desk.start() is None, "its session is on the laptop"
    lost = laptop.start()
    assert laptop.look()["unknown"] == [lost["run_id"]]

    # The laptop finishes out of reach, and three scheduled times pass.
    orbit.clock.advance(days=3)
    orbit.sweep("mark_silent_runs")
    assert refusal(laptop.agent(lost).event, message="Hi").status == 401
    assert [each["online"] for each in owner.get("/runners")["items"]] == [False, False]
    laptop.look(lost)
    scheduled = desk.start()
    assert scheduled["reason"] == "schedule"
    desk.end(scheduled)
    assert (desk.start(), laptop.start()) == (None, None)
    laptop.end(lost, answer="Finished in time")
    assert (standing(owner, task)[0], owner.get(f"/runs/{lost['run_id']}")["status"]) == ("in_review", "completed")

    owner.post("/agents/coder/move", to="builder")
    laptop.hello()
    renamed = add(owner, "After the rename", assignee="builder")
    run = laptop.start()
    assert (run["name"], run["task"]["id"]) == ("coder", renamed["id"])
    assert refusal(owner.delete, "/runners/rnr_laptop").status == 409
    owner.delete("/runners/rnr_desk")
    laptop.greeting["agents"][0].pop("schedule")
    laptop.hello()
    assert owner.get("/agents/builder")["schedule"] is None


def test_purging_a_task_and_its_result_leaves_nothing_of_them(orbit, owner):
    runner, task = StandIn(orbit), add(owner, "Rotate zeppelin")
    branch = {"name": "orbit/rotate-zeppelin", "folder": "/x", "base": "a", "head": "b", "diff": "+zeppelin"}
    runner.end(runner.start(), answer="It is zeppelin", branch=branch)
    owner.delete(f"/entries/{owner.get('/entries')['items'][0]['id']}", purge=True)
    owner.delete(f"/tasks/{task['id']}", purge=True)
    assert [row for row in orbit.stored_text().splitlines() if "zeppelin" in row] == []
