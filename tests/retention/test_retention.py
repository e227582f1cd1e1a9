from tests.support.api import refusal


def work(agent, name, content=None, closing=(), **filing):
    agent.start(run_id=name, surface="cron")
    agent.event(message="Working", run_id=name)
    filed = agent.result(content=content, run_id=name, **filing) if content else None
    agent.finish(run_id=name, **dict(closing))
    return filed and filed["id"]


def tidy(orbit):
    orbit.sweep("number_feed", "prune_old_events", "delete_what_is_old")


def run_ids(owner):
    return {run["run_id"] for run in owner.get("/runs", agent_id="scout")["items"]}


def test_results_can_skip_the_inbox_but_proposals_cannot(owner, scout):
    scout.result(content="Walrus count: 1")
    owner.patch("/agents/scout", review_results=False)
    scout.result(content="Walrus count: 2")
    scout.result(content="Seals are protected", trust="authoritative")
    assert (owner.inbox("ready_to_file"), [item["kind"] for item in owner.inbox()]) == ([], ["ratification"])
    assert len(scout.search(query="walrus")["hits"]) == 2


def test_only_what_nothing_needs_is_deleted_and_only_when_the_owner_says_so(orbit, owner, scout, clock):
    writer = orbit.agent("writer")
    plain = work(scout, "plain", "Walrus count")
    kept = {
        "concluded": work(scout, "concluded", "Seals eat fish", trust="conclusion"),
        "edited": work(scout, "edited", "Otter notes"),
        "cited": work(scout, "cited", "Whale song"),
        "decided-on": work(scout, "decided-on", "Krill stock"),
    }
    owner.patch(f"/entries/{kept['edited']}", tags=["mine"])
    others = writer.result(content=f"See [this](/vault/{kept['cited']})")["id"]
    owner.post("/decisions", text="Fish less", rationale=f"Because of {kept['decided-on']}.")
    task = owner.post("/tasks", title="Count")
    scout.start(run_id="task"), scout.task_claim(id=task["id"])
    kept["task"] = scout.result(content="Counted")["id"]
    scout.task_update(id=task["id"], status="done", entry_id=kept["task"]), scout.finish(cost_usd=2)
    status = work(scout, "first-status", "Tide low", ref="status")
    work(scout, "first-repeat", "All is well")
    clock.advance(days=400)
    repeated = work(scout, "repeat", "All is well")
    work(scout, "status", "Tide high", ref="status")

    everything = run_ids(owner)
    tidy(orbit)
    assert (run_ids(owner), len(owner.get("/runs/plain")["events"])) == (everything, 1)

    owner.patch("/agents/scout", keep_days=30)
    tidy(orbit)
    assert everything - run_ids(owner) >= {"plain", "first-status"}
    assert run_ids(owner) >= {*kept, "repeat", "status"}
    assert (refusal(scout.read, id=plain).status, scout.search(query="walrus")["hits"]) == (404, [])
    assert all(owner.get(f"/entries/{each}") for each in (*kept.values(), others, repeated))
    assert [each["version"] for each in owner.get(f"/entries/{status}/versions")["items"]] == [2]
    assert "no longer kept" in refusal(scout.read, id=status, version=1).detail
    assert scout.result(content="Tide low", ref="status")["version"] == 3
    assert owner.get(f"/tasks/{task['id']}")["cost_usd"] == 2
    assert [len(owner.get(f"/runs/{name}")["events"]) for name in ("cited", "status")] == [0, 1]
    assert plain not in {item["subject_id"] for item in owner.inbox("ready_to_file")}


def test_the_budget_the_last_runs_and_a_standing_problem_keep_their_runs(orbit, owner, scout, clock):
    for name, closing in [("paid", {"cost_usd": 4}), ("free", {"cost_usd": 0}), ("unknown", {}), ("success", {})]:
        work(scout, name, closing=closing)
        clock.advance(minutes=1)
    work(scout, "failure", closing={"status": "failed"})
    owner.patch("/agents/scout", keep_days=1)
    clock.advance(days=2)
    orbit.agent("writer").start()
    tidy(orbit)
    agent = owner.get("/agents/scout")
    assert (agent["month_cost_usd"], agent["month_runs_without_cost"], "free" in run_ids(owner)) == (4, 3, False)
    clock.advance(days=32)
    tidy(orbit)
    assert (run_ids(owner), len(owner.get("/runs/failure")["events"])) == ({"success", "failure"}, 1)

    owner.post("/agents/scout/move", to="writer")
    assert owner.get("/agents/writer")["keep_days"] is None
