"""What the owner has rejected does not come back by being filed again."""

import pytest

CLAIM = "Acme has 500 employees."


def item_of(owner, filed):
    return owner.get("/inbox", subject_id=filed["id"])["items"][0]


def found(agent):
    return [hit["id"] for hit in agent.search(query="Acme employees")["hits"]]


def test_a_rejected_decision_waits_when_it_is_filed_again_until_the_owner_relents(orbit, owner, scout):
    rejected = item_of(owner, first := scout.decide(text="Skip the tests on Fridays."))
    owner.resolve(rejected, "reject", text="Tests always run")
    owner.post("/decisions", text="Write briefly.")
    for agent, text in (
        (scout, "skip tests on  fridays"),
        (orbit.agent("writer"), "Write briefly. Skip tests on Fridays!"),
    ):
        again = agent.decide(text=text)
        assert again["status"] == "proposed" and "Their reason: Tests always run" in again["warnings"][0]
        assert item_of(owner, again)["detail"]["repeats"] == first["id"]
    assert scout.decide(text="Never skip the tests on Fridays.")["status"] == "open"
    assert orbit.agent("guest", projects=["shop"]).decide(text="Skip the tests on Fridays.")["status"] == "open"
    owner.post(f"/inbox/{rejected['id']}/undo")
    assert scout.decide(text="Skip the tests on Fridays.")["status"] == "open"


@pytest.mark.parametrize("trust", ["authoritative", "conclusion"])
def test_a_false_claim_leaves_search_and_a_repeat_is_served_only_once_approved(orbit, owner, scout, trust):
    first, writer = scout.result(content=CLAIM, trust=trust), orbit.agent("writer")
    owner.resolve(item_of(owner, first), "reject_as_false", text="It is 50")
    assert "as false" in scout.start()["pending_messages"][0]["text"]
    again = writer.result(content="# Notes\n\nThey are growing. ACME has 500 employees", trust="conclusion")
    assert again["pending_review"] and "Their reason: It is 50" in again["warnings"][0]
    assert found(scout) == []
    owner.resolve(item_of(owner, again), "approve")
    assert found(scout) == [again["id"]]
    assert not writer.result(content=f"{CLAIM} So they say.")["pending_review"]


def test_a_false_claim_does_not_return_as_a_version_or_a_replacement_and_the_verdict_can_be_undone(orbit, owner, scout):
    item = item_of(owner, first := scout.result(content=CLAIM))
    owner.resolve(item, "reject_as_false")
    notes = scout.result(content="Acme is hiring employees.", ref="notes")
    assert scout.result(content=CLAIM, ref="notes")["pending_review"]
    assert scout.result(content=f"{CLAIM} Really.", supersedes=notes["id"])["pending_review"]
    assert found(scout) == [notes["id"]] and scout.get(id=notes["id"])["version"] == 1
    assert not orbit.agent("guest", projects=["shop"]).result(content=CLAIM)["pending_review"]
    owner.post(f"/inbox/{item['id']}/undo")
    assert first["id"] in found(scout) and not scout.result(content=f"{CLAIM} Again.")["pending_review"]


def test_a_proposal_that_was_only_not_ratified_stays_and_its_repeat_hears_why(orbit, owner, scout):
    first = scout.result(content=CLAIM, trust="authoritative")
    owner.resolve(item_of(owner, first), "reject", text="Needs a source")
    assert found(scout) == [first["id"]]
    again = orbit.agent("writer").result(content=CLAIM, trust="authoritative")
    assert again["pending_review"] and "Needs a source" in again["warnings"][0]


def test_a_rejected_proposal_says_so_and_comes_last_until_its_text_changes(orbit, owner, scout):
    reader, propose = orbit.agent("reader"), {"content": CLAIM, "ref": "staff", "trust": "authoritative"}
    guess = reader.result(content="We met some employees of Acme at the fair, and talked about the weather.")["id"]
    item = item_of(owner, first := scout.result(**propose))

    def hits():
        return [(hit["id"], hit.get("rejected")) for hit in reader.search(query="Acme employees")["hits"]]

    owner.resolve(item, "reject")
    assert hits() == [(guess, None), (first["id"], True)]
    owner.post(f"/inbox/{item['id']}/undo")
    assert hits() == [(first["id"], None), (guess, None)]
    owner.resolve(item, "reject", text="Needs a source")
    scout.result(**propose | {"trust": "conclusion", "tags": ["again"]})
    assert hits() == [(guess, None), (first["id"], True)]
    assert reader.get(id=first["id"])["note"] == "The owner rejected this proposal. Needs a source"
    assert owner.get("/why", topic=first["id"])["claim"]["rejected"] and reader.get(id=first["id"])["rejected"]
    other = scout.result(content="Tea costs 4.", trust="conclusion")["id"]
    assert {each["id"]: each.get("rejected") for each in scout.start()["own_results"]} == {
        first["id"]: True,
        other: None,
    }
    scout.result(content="Acme has 50 employees.", ref="staff", trust="conclusion")
    assert hits() == [(first["id"], None), (guess, None)]
