from tests.corrections.conftest import NEW, OLD
from tests.support.api import refusal


def test_why_gives_the_claim_with_its_backers_disputes_evidence_history_readers_and_cost(orbit, owner, scout, writer):
    lock = owner.post("/entries", content="Lock file", project="acme")["id"]
    scout.start(project="acme")
    scout.read(id=lock)
    sources = ["https://example.com/lock", lock]
    fact = scout.result(content=OLD, trust="authoritative", reasoning="Read the lock file.", sources=sources)["id"]
    orbit.clock.advance(seconds=1)
    scout.read(id=owner.post("/entries", content="Opened afterwards", project="acme")["id"])
    scout.finish(cost_usd=0.25)
    owner.resolve(owner.inbox(kind="ratification")[0], "approve")
    assert owner.get("/why", topic="python-dotenv")["backed_by"] == ["scout", "owner"]
    writer.start(project="acme")
    stale = writer.result(content="Acme python-dotenv audit: it pins python-dotenv 1.2.2.", sources=[fact])["id"]
    writer.finish(cost_usd=5)
    owner.patch(f"/entries/{fact}", content=NEW)
    rival = scout.result(content="Acme uses python-dotenv 1.3.0.", trust="conclusion", project="acme")["id"]
    orbit.work()

    why = owner.get("/why", topic="Acme python-dotenv version")
    assert (why["claim"]["id"], why["claim"]["statement"], why["claim"]["disputed"]) == (fact, NEW, True)
    assert rival in [each["id"] for each in why["disputes"]]
    assert (why["reasoning"], [each["url"] or each["id"] for each in why["sources"]]) == (
        "Read the lock file.",
        sources,
    )
    assert [[each["id"] for each in why[name]] for name in ("opened", "used_by")] == [[lock], [stale]]
    assert [(each["statement"], each["author"]) for each in why["earlier"]] == [(OLD, "scout")]
    assert [(each["agent_id"], each["version"], each["runs"]) for each in why["given_to"]] == [("writer", 1, 1)]
    assert why["cost"] == {"cost_usd": 0.25, "runs": 1, "runs_without_cost": 0}
    assert {each["id"]: bool(each["outdated"]) for each in why["others"]} == {stale: True, rival: False}

    old = owner.post("/decisions", text="Ship on Tuesdays.")["id"]
    newer = owner.post("/decisions", text="Ship on Fridays.", supersedes=old)["id"]
    assert [each["id"] for each in owner.get("/why", topic=newer)["earlier"]] == [old]
    assert owner.get("/why", topic="zebras")["claim"] is None
    assert refusal(owner.get, "/why", topic="ent_0").status == 404
