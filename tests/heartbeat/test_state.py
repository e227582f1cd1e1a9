"""What one run leaves for the next: state, the last success, and the agent's own conclusions."""

import json

from tests.support.api import refusal
from tests.support.transports import over_mcp


def states(owner, agent_id="scout"):
    return {each["project"]: each["state"] for each in owner.get(f"/agents/{agent_id}/state")["items"]}


def test_state_is_merged_when_sent_and_kept_for_each_agent_and_project(orbit, owner, scout, clock):
    run = scout.start(state={"page": 1, "seen": {"a": None}, "old": 0})
    assert run["state"] == {"page": 1, "seen": {"a": None}, "old": 0}
    over_mcp(scout, "heartbeat", status="running", run_id=run["run_id"], deliver="none", state='{"page": 2}')
    scout.finish("failed", state={"old": None, "done": False})
    kept = {"page": 2, "seen": {"a": None}, "done": False}
    assert scout.start(run_id="second", state={})["state"] == kept
    assert scout.start(project="acme")["state"] == orbit.agent("other").start()["state"] == {}

    scout.finish(run_id="second", state={"page": 3})
    scout.start(run_id="third", state={"page": 4})
    [warning, _] = scout.finish(run_id="second", state={"page": 3})["warnings"]
    assert "not saved" in warning
    assert states(owner) == {"general": kept | {"page": 4}}

    owner.patch("/agents/scout", paused=True)
    assert "not saved" in scout.start(state={"page": 9})["warnings"][0]
    assert owner.delete("/agents/scout/state", project="acme")["items"] == []
    assert refusal(owner.delete, "/agents/scout/state", project="").status == 422
    assert owner.delete("/agents/scout/state")["items"][0]["state"]["page"] == 4
    assert states(owner) == {}


def test_state_has_a_limit_and_takes_no_room_from_the_context(owner, scout):
    for number in range(5):
        owner.post("/decisions", text=f"Rule {number}")
    full = {"text": "é" * 7_989}
    run = scout.start(state=full, max_chars=2_000)
    assert (run["state"], len(run["active_decisions"])) == (full, 5)
    assert len(json.dumps(run | {"state": {}}, ensure_ascii=False)) <= 2_000
    for status in ("running", "idle"):
        refused = refusal(scout.heartbeat, status=status, state={"n": 1})
        assert (refused.status, "8,000" in refused.detail) == (413, True)
    assert refusal(scout.start, state=[1]).status == 422
    assert ([each["status"] for each in owner.get("/runs")["items"]], states(owner)) == (["running"], {"general": full})


def test_state_follows_a_rename_and_a_merge_says_what_it_drops(orbit, owner, scout):
    scout.finish(project="acme", state={"page": 1, "mine": True})
    scout.finish(project="acmee", state={"page": 7, "typo": True}, summary="Other")
    orbit.agent("finder").finish(project="acme", state={"page": 2, "big": "x" * 7_965})
    assert "loses: page." in owner.post("/projects/acmee/move", to="acme")["notes"][0]
    owner.post("/agents/scout/move", to="seeker")
    assert states(owner, "seeker") == {"acme": {"page": 1, "mine": True, "typo": True}}
    assert "loses: page, typo." in owner.post("/agents/seeker/move", to="finder", preview=True)["notes"][0]
    owner.post("/agents/seeker/move", to="finder")
    assert scout.start(project="acme")["state"] == {"page": 2, "big": "x" * 7_965, "mine": True}


def test_the_last_success_and_the_latest_own_conclusions(orbit, owner, scout):
    first = scout.start()
    assert (first["last_success"], first["own_results"]) == (None, [])
    ids = [scout.result(content=f"Finding {number}", trust="conclusion")["id"] for number in range(8)]
    scout.result(content="A guess")
    scout.result(content="Elsewhere", trust="conclusion", project="acme")
    orbit.agent("other").result(content="Theirs", trust="conclusion")
    scout.finish(summary="Long " * 1_000)
    owner.delete(f"/entries/{ids[7]}", purge=True)
    owner.delete(f"/entries/{ids[6]}")
    second = scout.start()
    assert second["last_success"] == second["last_run"]
    scout.finish("failed", summary="Broke")
    third = scout.start()
    assert (third["last_run"]["summary"], third["last_success"]["summary"]) == ("Broke", "Long " * 1_000)
    assert third["own_results"] == [{"id": ids[number], "title": f"Finding {number}"} for number in (5, 4, 3, 2, 1)]
