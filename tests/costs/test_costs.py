import pytest

GPT = {"input_usd": 2, "cached_usd": 0.5, "output_usd": 10}
USED = {"model": "GPT-X", "input_tokens": 1_000_000, "cached_tokens": 400_000, "output_tokens": 100_000}


def work(agent, opening=(), **closing):
    run_id = agent.heartbeat(status="running", **dict(opening))["run_id"]
    agent.heartbeat(status="idle", run_id=run_id, **closing)
    return run_id


def costs(owner, *run_ids):
    return [owner.get(f"/runs/{run_id}")["cost_usd"] for run_id in run_ids]


def month(owner, path):
    found = owner.get(path)
    return found["month_cost_usd"], found["month_runs_without_cost"]


def test_a_cost_is_worked_out_from_tokens_unless_the_run_reports_one(owner, scout):
    owner.put("/prices/gpt-x", **GPT)
    owner.put("/prices/acme/big", input_usd=3, cache_write_usd=4, output_usd=15, blended_usd=5)
    apart = {"input_tokens": 1_000, "cached_tokens": 10_000, "cache_write_tokens": 2_000, "output_tokens": 100}
    expected = {
        work(scout, **USED): 2.4,
        work(scout, **USED | {"model": "gpt-x-2030-08-07"}): 2.4,
        work(scout, **USED | {"model": "gpt-x-mini"}): None,
        work(scout, USED, cost_usd=0.1): 0.1,
        work(scout, USED, cost_usd=0, input_tokens=0, output_tokens=200_000): 3.4,
        work(scout, model="gpt-x", tokens=5_000): None,
        work(scout, model="gpt-x", input_tokens=0, output_tokens=0): None,
        work(scout, model="acme/big", tokens=2_000_000): 10,
        work(scout, model="acme/big", **apart): 0.0425,
    }
    assert costs(owner, *expected) == list(expected.values())
    first = owner.get(f"/runs/{next(iter(expected))}")
    assert (first["priced_as"], first["tokens"], first["cached_tokens"]) == ("gpt-x", 1_100_000, 400_000)
    assert owner.get("/prices")["unpriced"] == [{"model": "gpt-x", "runs": 1}, {"model": "gpt-x-mini", "runs": 1}]


def test_a_price_reaches_unknown_costs_and_this_month_and_then_the_budget(owner, scout, clock):
    old, reported, unnamed = work(scout, **USED), work(scout, **USED, cost_usd=1), work(scout, tokens=1_000_000)
    assert owner.put("/prices/gpt-x", **GPT)["runs_changed"] == 1
    clock.advance(days=32)
    new = work(scout, **USED)
    owner.patch("/agents/scout", monthly_budget_usd=5)
    owner.put("/prices/gpt-x", input_usd=20, output_usd=10, blended_usd=7)
    assert costs(owner, old, reported, unnamed, new) == [2.4, 1, None, 21]
    assert owner.get("/agents/scout")["paused"]
    owner.patch("/agents/scout", model="gpt-x")
    owner.delete("/prices/gpt-x")
    assert costs(owner, old, reported, unnamed, new) == [2.4, 1, 7, None]


def test_every_total_says_what_it_lacks_and_a_plain_job_lacks_nothing(orbit, owner, scout, clock):
    task = owner.post("/tasks", title="Compare")
    for usage in ({"cost_usd": 1.5}, {}):
        run_id = scout.heartbeat(status="running")["run_id"]
        scout.task_claim(id=task["id"], run_id=run_id)
        scout.heartbeat(status="idle", run_id=run_id, **usage)
    work(orbit.agent("chat"))
    backup, digest = orbit.agent("backup"), orbit.agent("digest")
    for agent, usage in ((backup, {}), (digest, {}), (digest, {"cost_usd": 0.5})):
        work(agent, {"surface": "cron"}, **usage)
    clock.advance(seconds=1)

    agents = {name: month(owner, f"/agents/{name}") for name in ("scout", "chat", "backup", "digest")}
    assert agents == {"scout": (1.5, 1), "chat": (0, 1), "backup": (0, 0), "digest": (0.5, 1)}
    assert month(owner, "/projects/general") == (2, 3)
    assert scout.list(what="runs")["totals"] == {"count": 6, "cost_usd": 2, "runs_without_cost": 3}
    assert owner.get("/briefing")["totals"]["runs_without_cost"] == 3
    task = owner.get(f"/tasks/{task['id']}")
    assert (task["cost_usd"], task["runs_without_cost"]) == (1.5, 1)
    assert [claim["cost_usd"] for claim in task["earlier_claims"]] == [1.5, None]
    key = (orbit.home / "owner.key").read_text()
    metrics = orbit.http.get("/metrics", headers={"Authorization": f"Bearer {key}"}).text
    assert 'orbit_project_month_runs_without_cost{project="general"} 3.0' in metrics
    assert 'orbit_agent_month_cost_usd{agent="scout"} 1.5' in metrics

    owner.patch("/agents/chat", uses_model=False)
    owner.patch("/agents/backup", uses_model=True)
    assert (month(owner, "/agents/chat"), month(owner, "/agents/backup")) == ((0, 0), (0, 1))


@pytest.mark.parametrize("ending", ["a higher budget", "a new month"])
def test_a_project_past_its_budget_starts_no_run(orbit, owner, scout, clock, ending):
    def problems():
        return [item["title"] for item in owner.get("/inbox", group="needs_action")["items"]]

    writer = orbit.agent("writer")
    work(scout, {"project": "shop"}, cost_usd=3)
    owner.patch("/projects/shop", monthly_budget_usd=5)
    run_id = writer.heartbeat(status="running", project="shop")["run_id"]
    assert writer.heartbeat(status="running", run_id=run_id, cost_usd=2.5)["paused"]
    writer.result(content="What I had so far", run_id=run_id)
    writer.heartbeat(status="idle", run_id=run_id, cost_usd=2.6)
    owner.post("/projects/shop/move", to="store")
    assert not scout.heartbeat(status="running", project="other")["paused"]
    scout.heartbeat(status="idle")

    owner.patch("/agents/scout", schedule="every 1h")
    clock.advance(hours=1)
    turned_away = scout.heartbeat(status="running", project="shop")
    assert (turned_away["paused"], turned_away["run_id"]) == (True, None)
    clock.advance(minutes=20)
    orbit.sweep("flag_missed_runs", "renew_project_budgets")
    assert problems() == ["The project shop is paused: it has spent $5.50 of its $5.00 this month"]

    if ending == "a higher budget":
        assert not owner.patch("/projects/store", monthly_budget_usd=6)["paused"]
    else:
        clock.advance(days=32)
    assert not scout.heartbeat(status="running", project="store")["paused"]
    orbit.sweep("renew_project_budgets")
    assert problems() == []
