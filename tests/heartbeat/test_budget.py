import json
import random

import pytest


def size(result):
    return len(json.dumps(result, ensure_ascii=False))


def test_the_result_fits_any_budget_and_counts_what_it_left_out(orbit, owner, scout):
    words = random.Random(1)

    def text(most):
        return " ".join(words.choices(['"quoted"', "naïve", "line\n", "word"], k=words.randint(1, most)))

    for number in range(12):
        owner.post("/decisions", text=text(30), rationale=text(10))
        scout.decide(text=text(40), project="general")
        owner.post("/entries", content=f"{number} {text(900)}", trust="authoritative")
        owner.post("/messages", to="agent:scout", text=text(60))
    for max_chars in (2_000, 2_345, 4_000, 9_000, 16_000, 50_000, 200_000):
        result = scout.start(max_chars=max_chars, task="word")
        omitted = result["omitted"]
        assert size(result) <= max_chars
        assert len(result["active_decisions"]) + omitted["decisions"] == 24
        assert len(result["active_knowledge"]) + omitted["knowledge"] == 12
        assert len(result["pending_messages"]) + omitted["messages"] == 12
        scout.finish("failed", summary=text(200))
    assert (omitted["decisions"], omitted["knowledge"], omitted["how_to_fetch"]) == (0, 0, None)


def test_instructions_and_the_oldest_message_are_never_left_out(owner, scout):
    scout.update_self(instructions="i" * 8_000)
    owner.post("/messages", to="agent:scout", text="m" * 4_000)
    second = owner.post("/messages", to="agent:scout", text="Second")
    result = scout.start(max_chars=2_000)
    assert (len(result["instructions"]), [len(each["text"]) for each in result["pending_messages"]]) == (8_000, [4_000])
    assert result["omitted"]["message_ids"] == [second["id"]]
    scout.finish()
    assert [each["text"] for each in scout.start()["pending_messages"]] == ["Second"]


def test_an_overflow_of_the_owners_decisions_tells_the_owner_until_they_fit(owner, scout):
    owner.post("/entries", content="Small", trust="authoritative")
    for number in range(3):
        owner.post("/decisions", text=str(number) * 1_000)
    result = scout.start(max_chars=2_000)
    assert (result["omitted"]["decisions"], result["active_knowledge"]) == (2, [])
    assert [(item["kind"], item["subject_id"]) for item in owner.inbox()] == [("context_overflow", "scout")]
    scout.start()
    assert owner.inbox() == []


@pytest.mark.parametrize(("task", "first"), [("Reply about refunds", "Refunds take"), (None, "Filler 39")])
def test_knowledge_goes_by_relevance_to_the_task_or_else_newest_first(owner, scout, task, first):
    owner.post("/entries", content="Refunds take five days.", trust="authoritative")
    for number in range(40):
        owner.post("/entries", content=f"Filler {number} on shipping", trust="authoritative")
    result = scout.start(task=task, max_chars=3_000)
    assert result["active_knowledge"][0]["content"].startswith(first)
    assert result["omitted"]["knowledge"] > 0


def test_knowledge_comes_whole_while_the_budget_has_room(owner, scout):
    texts = [f"Handbook {number}\n" + "rule " * 900 + "The end." for number in range(3)]
    for text in texts:
        owner.post("/entries", content=text, trust="authoritative")
    given = scout.start()["active_knowledge"]
    assert [(each["content"], each["truncated"]) for each in reversed(given)] == [(text, False) for text in texts]


def test_knowledge_too_long_to_fit_fills_the_budget_and_crowds_out_nothing(owner, scout):
    medium = "Prices\n" + "euro " * 700 + "The end."
    for text in ("Small", medium, "Handbook\n" + '"rule"\n' * 20_000, "Manual\n" + "step " * 20_000):
        owner.post("/entries", content=text, trust="authoritative")
    result = scout.start()
    manual, handbook, prices, small = result["active_knowledge"]
    assert (prices["content"], small["content"]) == (medium, "Small")
    assert [each["truncated"] for each in (manual, handbook, prices, small)] == [True, True, False, False]
    assert min(len(manual["content"]), len(handbook["content"])) > 3_000
    assert 15_600 < size(result) <= 16_000


def test_the_last_summary_and_a_rationale_come_whole_or_marked(owner, scout):
    long = "why " * 1_000 + "The end."
    owner.post("/decisions", text="Quote euros", rationale=long)
    scout.start(), scout.finish(summary=long)
    roomy, tight = scout.start(run_id="r"), scout.start(run_id="r", max_chars=3_000)
    assert roomy["last_run"]["summary"] == roomy["active_decisions"][0]["rationale"] == long
    assert tight["last_run"]["summary"][-1] == tight["active_decisions"][0]["rationale"][-1] == "…"
    assert size(tight) <= 3_000


def test_rationales_shrink_before_a_decision_of_the_owner_is_left_out(owner, scout):
    for number in range(10):
        owner.post("/decisions", text=f"Rule {number}", rationale="why " * 500)
    result = scout.start()
    assert (len(result["active_decisions"]), owner.inbox(), size(result) <= 16_000) == (10, [], True)
