"""A claim that the owner rejected as false, filed again in other words. The model is faked."""

import pytest

from app.conflicts import judging
from tests.verdicts.test_rejections import CLAIM, item_of

REWORDED, SOUND = "The employees of Acme number 500.", "Acme is hiring employees."


@pytest.fixture
def rejection(monkeypatch, owner, scout, clock):
    def entailments(_judge, pairs):
        return [float(pair == (REWORDED, CLAIM)) for pair in pairs]

    monkeypatch.setattr(judging, "chosen_conflict_model", lambda _: judging.DEFAULT_MODEL)
    monkeypatch.setattr(judging.Judge, "entailments", entailments)
    monkeypatch.setattr(judging.Judge, "margins", lambda *_: [])
    item = item_of(owner, scout.result(content=CLAIM))
    clock.advance(minutes=1)
    owner.resolve(item, "reject_as_false", text="It is 50")
    return item


@pytest.fixture
def served(orbit, scout):
    def texts():
        orbit.work()
        return sorted(scout.read(id=hit["id"])["content"] for hit in scout.search(query="*")["hits"])

    return texts


@pytest.mark.parametrize("way", ["new", "proposal", "version", "replacement"])
def test_it_waits_for_review_and_its_author_hears_why(orbit, owner, rejection, served, way):
    writer = orbit.agent("writer")
    before = writer.result(content=SOUND, ref="notes")["id"]
    how = {"proposal": {"trust": "authoritative"}, "version": {"ref": "notes"}, "replacement": {"supersedes": before}}
    if way == "version":
        writer.result(content=f"{REWORDED} A draft.", ref="notes")
    filed = writer.result(content=REWORDED, **how.get(way, {}))
    assert served() == [SOUND]
    [item], [told] = owner.inbox(), writer.start()["pending_messages"]
    assert (item["kind"], item["subject_id"]) == ("ratification", filed["id"])
    assert item["detail"]["repeats"] == rejection["subject_id"] and told["text"].endswith("Their reason: It is 50")
    assert ("waits for their review" in (writer.read(id=filed["id"])["note"] or "")) == (way != "version")

    approved = [SOUND, REWORDED] if way in ("new", "proposal") else [REWORDED]
    owner.resolve(item, "approve")
    assert served() == approved
    assert writer.read(id=filed["id"])["trust"] == ("authoritative" if way == "proposal" else "exploratory")
    owner.post(f"/inbox/{item['id']}/undo")
    assert served() == [SOUND]
    owner.resolve(item, "approve")
    writer.result(content=f"{REWORDED} Again.")
    assert served() == [*approved, f"{REWORDED} Again."]


@pytest.mark.parametrize("database", ["sqlite"])
def test_what_the_owner_stands_by_and_other_projects_are_left_alone(orbit, owner, scout, rejection, served):
    owner.post("/entries", content=f"{REWORDED} Mine.")
    orbit.agent("guest").result(content=REWORDED, project="shop")
    owner.resolve(item_of(owner, scout.result(content=f"{REWORDED} Approved.")), "approve")
    restored = scout.result(content=f"{REWORDED} Restored.")["id"]
    assert len(served()) == 3
    assert [each["subject_id"] for each in owner.inbox(kind="ratification")] == [restored]
    owner.patch(f"/entries/{restored}", archived=False)
    assert len(served()) == 4
    owner.post(f"/inbox/{rejection['id']}/undo")
    scout.result(content=REWORDED)
    assert len(served()) == 6
