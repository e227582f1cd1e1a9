from contextlib import closing, nullcontext
from datetime import UTC, datetime

from sqlalchemy import insert, text

from app.core.migrate import migrate
from app.core.runtime import Runtime
from app.core.settings import Settings
from app.inbox.models import InboxItem
from tests.support.databases import postgres_database


def test_a_pause_for_the_budget_ends_with_the_month_and_the_owners_does_not(orbit, owner, clock):
    for name in ("early", "held", "swept"):
        orbit.agent(name).ready()
        owner.patch(f"/agents/{name}", monthly_budget_usd=0.05)
        orbit.agent(name).finish(cost_usd=0.075)
    assert "spent $0.08 of its $0.05" in owner.inbox()[0]["title"]
    owner.patch("/agents/held", paused=True)
    clock.now = datetime(2030, 3, 31, 23, 59, tzinfo=orbit.runtime.settings.zone).astimezone(UTC)
    orbit.sweep("renew_budgets")
    assert [agent["paused"] for agent in owner.get("/agents")["items"]] == [True] * 3
    clock.advance(minutes=1)
    assert orbit.agent("early").start()["status"] == "running"
    orbit.sweep("renew_budgets")
    assert [agent["paused"] for agent in owner.get("/agents")["items"]] == [False, True, False]
    assert [item["agent_id"] for item in owner.inbox()] == ["held"]


def test_an_upgrade_finds_the_pauses_that_a_budget_caused(database, home):
    at = datetime(2030, 3, 9, tzinfo=UTC)
    agent = text(
        "INSERT INTO agents (id, stage, paused, archived, instructions, instructions_version, grace_seconds, "
        "timeout_seconds, alert_on_empty, created_at) VALUES (:id, 'live', true, false, '', 0, 1, 1, true, "
        "'2030-01-01')"
    )
    item = {"id": "inb_1", "kind": "over_budget", "subject_id": "a", "agent_id": "a", "title": "", "state": "open"}
    item |= {
        "group": "needs_action",
        "needs_action": True,
        "count": 1,
        "version": 1,
        "created_at": at,
        "sorted_at": at,
        "standing_since": at,
    }
    with (
        postgres_database() if database == "postgresql" else nullcontext() as url,
        closing(Runtime(Settings(home=home, database_url=url))) as runtime,
    ):
        migrate(runtime, "0015")
        with runtime.database.write() as session:
            session.execute(agent, [{"id": "a"}, {"id": "b"}])
            session.execute(insert(InboxItem).values(item))
        migrate(runtime)
        with runtime.database.read() as session:
            assert session.scalars(text("SELECT over_budget_in FROM agents ORDER BY id")).all() == ["2030-03", ""]
