import math

import pytest

from app.conflicts.detector.process import ModelStopped
from app.conflicts.judging import inference_model
from app.core.settings import Settings
from tests.corrections.conftest import NEW


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def embedding_model():
    return Settings.model_fields["embedding_model"].default


def test_a_repeat_in_other_words_is_marked_and_stays_so_while_it_is_there(orbit, owner, scout, marked):
    fact = owner.post("/entries", content="Run payroll on the 25th of each month.", trust="authoritative")["id"]
    said = "I told the new starter that our wages land on the 25th."
    repeat = scout.result(content=said, ref="answer")["id"]
    scout.result(content="The hedge was trimmed on the 25th.")
    orbit.work()
    owner.patch(f"/entries/{fact}", content="Run payroll on the 28th of each month.")
    assert marked() == {repeat}
    scout.result(content=f"{said} She thanked me.", ref="answer")
    assert marked() == {repeat}
    scout.result(content=said.replace("25th", "28th"), ref="answer")
    assert marked() == set()


def test_the_inference_model_tells_a_repeat_from_the_same_value_said_of_another_thing(orbit, owner, scout, marked):
    cases = {
        ("Insure the van with Halden Mutual.", "Insure the van with Brack Assurance."): (
            "Our van is covered by Halden Mutual.",
            "We'll take the dental plan from Halden Mutual.",
        ),
        ("The minimum order for florists is 40 stems.", "The minimum order for florists is 60 stems."): (
            "Petal & Co wanted 25 roses. I explained that trade orders start at forty stems.",
            "A florist sent back 40 stems that had wilted.",
        ),
        ("Failed uploads are retried 3 times.", "Failed uploads are retried 5 times."): (
            "Dorset asked about the move, and we answered within 24 hours. A failed upload is retried three times.",
            "3 uploads failed last night, when the disk was full.",
        ),
        ("Resellers get a 35% discount.", "Resellers get a 30% discount."): (
            "reseller_discount = 0.35",
            "Resellers brought in 35% of our sales.",
        ),
        ("Customers write to hi@fern.example for help.", "Customers write to care@fern.example for help."): (
            "If your flowers arrive damaged, email hi@fern.example.",
            "Our username at the domain registrar is hi@fern.example, and I changed its password.",
        ),
    }
    facts = {owner.post("/entries", content=old, trust="authoritative")["id"]: new for old, new in cases}
    filed = [[scout.result(content=text)["id"] for text in texts] for texts in cases.values()]
    orbit.work()
    for fact, new in facts.items():
        owner.patch(f"/entries/{fact}", content=new)
    assert marked() == {repeat for repeat, _ in filed}


def test_marks_are_still_set_when_the_inference_model_stops(orbit, owner, built, marked, monkeypatch):
    def stop(*_):
        raise ModelStopped

    orbit.work()
    monkeypatch.setattr(inference_model(orbit.runtime, math.inf).process, "call", stop)
    owner.patch(f"/entries/{built.fact}", content=NEW)
    assert marked() == built.resting


def test_why_says_when_its_claim_is_only_the_nearest(orbit, owner, scout):
    scout.result(content="The post I published has 450 words.")
    owner.post("/entries", content="The database migration is on Friday.", trust="authoritative")
    orbit.work()
    assert owner.get("/why", topic="database migration")["warnings"] == []
    faint = owner.get("/why", topic="zebra herds and their migration across the savanna")
    assert faint["claim"] and "only the nearest claim" in faint["warnings"][0]
