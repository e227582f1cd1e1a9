import json

import pytest


@pytest.fixture
def database():
    return "sqlite"


def test_hits_that_share_only_a_common_word_are_left_out(scout):
    for subject in "numpy contract design budget hiring roadmap security pricing support website".split():
        scout.result(title=f"Review of {subject}", content=f"We reviewed {subject} and made notes.")
    assert [hit["title"] for hit in scout.search(query="Did we review numpy?")["hits"]] == ["Review of numpy"]
    assert len(scout.search(query="review")["hits"]) == 10
    assert scout.search(query="walrus")["warnings"] == ["Nothing relevant was found."]


def test_a_result_stays_within_max_chars(scout):
    for number in range(6):
        scout.result(content=f'Walrus {number}\n\nA "walrus" swims.\n' + "It dives. " * 60)
    counts = []
    for max_chars in (200, 650, 2500, 20_000):
        found = scout.search(query="walrus", max_chars=max_chars)
        assert len(json.dumps(found)) <= max_chars + 5 * json.dumps(found).count("\\u2026")
        counts.append((len(found["hits"]), bool(found["warnings"])))
    assert counts == [(0, True), (1, True), (2, True), (6, False)]


def test_related_repeats_nothing_of_the_heartbeat(owner, scout):
    for number in range(4):
        owner.post("/entries", content=f"Walrus fact {number}", trust="authoritative")
    owner.post("/decisions", text="Count each walrus")
    scout.result(content="A walrus was seen")
    opened = scout.start(task="walrus")
    assert (len(opened["active_knowledge"]), len(opened["active_decisions"])) == (4, 1)
    assert [hit["title"] for hit in opened["related"]] == ["A walrus was seen"]
