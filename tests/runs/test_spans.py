"""Totals are the same with the monthly sums as without, whatever happens to the runs that they cover."""

import pytest
from sqlalchemy import delete, func, select

from app.runs import given
from app.runs.models import RunSpan, SpanRuns
from app.runs.spans import _WORTH_SUMMING, _sum_a_month

COSTS = [
    {"cost_usd": 0.25},
    {"tokens": 1_000_000, "model": "large"},
    {"tokens": 1_000_000},
    {"status": "failed"},
    {"cost_usd": 1, "status": "failed"},
]


def totals(owner, fact, rule):
    """Everything that reads the sums."""
    filters = [
        {},
        {"agent": "scout"},
        {"project": "launch"},
        *({"status": s} for s in ("failed", "incomplete", "running")),
    ]
    spend = ("month_cost_usd", "month_runs_without_cost")
    return {
        "listed": [owner.post("/tools/list", what="runs", limit=1, **each)["totals"] for each in filters],
        "months": [
            [item[name] for name in spend] for path in ("/agents", "/projects") for item in owner.get(path)["items"]
        ],
        "unpriced": owner.get("/prices")["unpriced"],
        "received": owner.get(f"/decisions/{rule}")["received_by"],
        "recipients": owner.get("/why", topic=fact)["given_to"],
        "misled": [owner.get(f"/entries/{fact}/versions/{number}/runs", limit=3) for number in (1, 2)],
    }


def summed(orbit):
    with orbit.runtime.database.read() as session:
        return session.scalar(select(func.coalesce(func.sum(SpanRuns.runs), 0)))


def sum_all(orbit):
    for agent in orbit.owner.get("/agents")["items"]:
        while orbit.runtime.write(_sum_a_month, agent["id"]):
            pass


def test_totals_follow_every_change_to_summed_runs(orbit, owner, scout, clock, monkeypatch):
    fact = owner.post("/entries", content="The plan costs 10 euros.", ref="plan", trust="authoritative")["id"]
    rule = owner.post("/decisions", text="Be brief", scope="project:launch")["id"]
    writer = orbit.agent("writer")

    def work(agent, project, days):
        for cost in COSTS:
            agent.start(project=project, surface="cron" if agent is writer else None)
            agent.finish(**cost)
            clock.advance(days=days, seconds=1)

    def check():
        """The spans that are left must be right, and so must those that are then made."""
        seen = totals(owner, fact, rule)
        sum_all(orbit)
        assert summed(orbit) and totals(owner, fact, rule) == seen
        with monkeypatch.context() as patch:
            patch.setattr(given, "_FEW", 0)
            assert totals(owner, fact, rule) == seen
        orbit.runtime.write(lambda session: session.execute(delete(RunSpan)))
        assert totals(owner, fact, rule) == seen
        sum_all(orbit)
        return seen

    scout.heartbeat(status="running", run_id="silent", project="launch")
    owner.post("/entries", content="The plan costs 12 euros.", ref="plan", trust="authoritative")
    scout.heartbeat(status="running", run_id="silent")
    clock.advance(days=1)
    orbit.sweep("mark_silent_runs")
    work(scout, "launch", days=8)
    sum_all(orbit)
    work(writer, "sales", days=0)
    work(scout, "sales", days=0)
    writer.heartbeat(status="running", run_id="open", project="sales", cost_usd=2)
    clock.advance(seconds=1)
    first = check()
    assert summed(orbit) == 16
    assert first["listed"][0] == {"count": 17, "cost_usd": 5.75, "runs_without_cost": 10}
    assert [(each["agent_id"], each["version"], each["runs"]) for each in first["recipients"]] == [
        ("scout", 2, 11),
        ("writer", 2, 6),
    ]
    assert first["received"] == ["scout"]

    def run_with_the_clock_set_back():
        clock.advance(days=-2)
        work(scout, "sales", days=0)
        clock.advance(days=2)

    def expire():
        owner.patch("/agents/scout", keep_days=20)
        orbit.sweep("delete_what_is_old")

    seen = [first]
    for change in (
        lambda: scout.heartbeat(status="idle", run_id="silent", cost_usd=7),
        lambda: owner.put("/prices/large", blended_usd=3),
        lambda: owner.patch("/agents/writer", model="small", uses_model=True),
        run_with_the_clock_set_back,
        lambda: move(owner, "/projects/sales", "launch"),
        lambda: move(owner, "/agents/writer", "scout"),
        expire,
        lambda: clock.advance(days=31),
    ):
        change()
        seen.append(check())
        assert seen[-1] != seen[-2]


def move(owner, path, to):
    owner.post(f"{path}/move", to=to, confirm=owner.post(f"{path}/move", to=to, preview=True)["confirm"])


@pytest.mark.parametrize("database", ["sqlite"])
@pytest.mark.parametrize("zone", ["America/New_York", "Asia/Tokyo"])
def test_the_sweep_sums_again_in_a_new_time_zone(orbit, owner, scout, clock, zone):
    def work():
        for _ in range(_WORTH_SUMMING):
            scout.start()
            scout.finish(cost_usd=1)
            clock.advance(hours=2)

    def spent():
        return owner.get("/agents/scout")["month_cost_usd"]

    clock.advance(days=26, hours=20)
    work()
    orbit.sweep("sum_runs")
    assert summed(orbit) == _WORTH_SUMMING
    orbit.runtime.settings.timezone = zone
    vars(orbit.runtime.settings).pop("zone", None)
    april = {"America/New_York": 8, "Asia/Tokyo": 15}[zone]
    assert spent() == april
    work()
    orbit.sweep("sum_runs")
    assert (summed(orbit), spent()) == (2 * _WORTH_SUMMING, april + _WORTH_SUMMING)
