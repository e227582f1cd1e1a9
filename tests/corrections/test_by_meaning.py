import pytest


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def embedding_model():
    return "all-MiniLM-L6-v2"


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
    fact = owner.post("/entries", content="Insure the van with Halden Mutual.", trust="authoritative")["id"]
    repeat = scout.result(content="Our van is covered by Halden Mutual.")["id"]
    scout.result(content="We'll take the dental plan from Halden Mutual.")
    orbit.work()
    owner.patch(f"/entries/{fact}", content="Insure the van with Brack Assurance.")
    assert marked() == {repeat}
