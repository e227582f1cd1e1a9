import pytest


def newest_first(agent):
    return [hit["title"] for hit in agent.search(query="*")["hits"]]


@pytest.mark.parametrize("between", [{}, {"ref": "status"}])
def test_only_a_repeat_of_the_latest_result_is_folded(scout, between):
    filings = [{"content": "UP"}, {"content": "DOWN"} | between, {"content": "UP"}, {"content": "UP"}]
    answers = [scout.result(**each) for each in filings]
    assert [answer["duplicate"] for answer in answers] == [False, False, False, True]
    assert answers[3]["id"] == answers[2]["id"]
    assert newest_first(scout) == ["UP", "DOWN", "UP"]


def test_the_owners_repeats_follow_the_same_rule(owner):
    answers = [owner.post("/entries", content=text) for text in ("UP", "DOWN", "UP", "UP")]
    assert [answer["duplicate"] for answer in answers] == [False, False, False, True]


def test_what_was_filed_by_others_or_elsewhere_does_not_end_a_run_of_repeats(orbit, scout):
    scout.result(content="UP"), orbit.agent("writer").result(content="Hello"), scout.result(content="x", project="b")
    assert scout.result(content="UP")["duplicate"]


def test_a_repeat_keeps_its_new_reasoning_and_the_old(scout):
    first = scout.result(content="UP", reasoning="Ping took 4 ms.")
    for reasoning in ("Ping took 900 ms.", "Ping took 900 ms.", None):
        again = scout.result(content="UP", reasoning=reasoning)
        assert (again["id"], again["duplicate"], again["version"]) == (first["id"], True, 2)
    assert scout.read(id=first["id"])["reasoning"] == "Ping took 900 ms."
    assert scout.read(id=first["id"], version=1)["reasoning"] == "Ping took 4 ms."


def test_a_text_that_was_edited_away_is_no_repeat(owner, scout):
    owner.patch(f"/entries/{scout.result(content='Pro is $49.')['id']}", content="Pro is $59.")
    assert scout.read(id=scout.result(content="Pro is $49.")["id"])["content"] == "Pro is $49."


def test_the_same_text_of_another_date_or_reach_is_no_repeat(owner):
    days = ("2029-01-01", "2029-01-02", "2029-01-01")
    assert [owner.post("/entries", content="UP", created_at=day)["duplicate"] for day in days] == [False, False, True]
    owner.post("/entries", content="We are Acme.", trust="authoritative", project="general")
    assert owner.post("/entries", content="We are Acme.", trust="authoritative")["project"] is None
