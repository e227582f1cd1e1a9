"""With the real inference model."""

import os
from importlib.util import find_spec

import psutil
import pytest

from app.conflicts import candidates, judging
from app.conflicts.detector import process
from app.conflicts.detector.deberta import Deberta
from app.conflicts.detector.inference import DEFAULT_MODEL, AdaptedModel, TorchModel
from app.conflicts.judging import chosen_conflict_model
from app.core.settings import Settings
from benchmarks.conflicts import DefaultJudge, Pair, read_pairs, score
from tests.conflicts.test_detector import CONTRADICTIONS, NEAR_MISSES
from tests.support.clock import eventually

KNOWN, REWORDED = "The newsletter goes out on Fridays.", "We send the newsletter every Monday."


def model_processes():
    return [each for each in psutil.Process().children() if process.__name__ in each.cmdline()]


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def conflict_model():
    return DEFAULT_MODEL


@pytest.fixture
def settings(settings, conflict_model):
    return settings.model_copy(update={"conflict_model": conflict_model})


@pytest.mark.parametrize(
    ("given", "chosen"),
    [
        ({}, DEFAULT_MODEL),
        ({"conflict_model": "None"}, None),
        ({"embedding_model": "none"}, None),
        ({"embedding_model": "none", "conflict_model": "my/model"}, "my/model"),
    ],
)
def test_the_model_is_used_unless_told_otherwise(given, chosen):
    assert chosen_conflict_model(Settings(**given)) == chosen


def test_the_model_finds_a_reworded_conflict_and_not_another_subject(know, scout, conflicts):
    know(KNOWN)
    reworded = scout.result(content=REWORDED)
    scout.result(content="The invoices go out on Mondays. We proofread the newsletter on Thursdays.")
    assert [item["subject_id"] for item in conflicts()] == [reworded["id"]]
    assert scout.check(text=REWORDED)["conflicts"][0]["contradicts"] == KNOWN


def test_two_limits_for_one_thing_reach_an_agent_as_disputed(orbit, owner, scout, conflicts):
    for words in (300, 500):
        owner.post("/decisions", text=f"Keep posts under {words} words.")
    assert len(conflicts()) == 1
    assert [each["disputed"] for each in scout.start()["active_decisions"]] == [True, True]
    assert scout.check(text="I kept the post under 200 words.")["conflicts"] == []


@pytest.mark.parametrize("conflict_model", ["/no/such/folder"])
def test_a_model_that_cannot_load_leaves_the_rules_and_says_so(know, owner, scout, conflicts):
    know(KNOWN)
    scout.result(content=REWORDED)
    plain = scout.result(content="The newsletter goes out on Mondays.")
    assert [item["subject_id"] for item in conflicts()] == [plain["id"]]
    assert owner.get("/status")["index_pending"] == 0
    assert "the conflict model is unavailable" in scout.check(text=REWORDED)["warnings"][0]


@pytest.mark.parametrize("embedding_model", [Settings.model_fields["embedding_model"].default])
@pytest.mark.parametrize("read_whole", [candidates.READ_WHOLE, 0])
def test_sentences_need_share_no_word(monkeypatch, read_whole, orbit, know, scout, conflicts):
    monkeypatch.setattr(candidates, "READ_WHOLE", read_whole)
    known, said = "Employees get 30 days of vacation.", "Staff have two weeks' annual leave."
    know(f"The office is in Leeds. {known}")
    orbit.work()
    scout.result(content=f"Read the handbook. {said}")
    assert [item["detail"]["existing"]["statement"] for item in conflicts()] == [known]
    assert [each["statement"] for each in scout.check(text=said)["conflicts"]] == [said]


def test_the_model_leaves_memory_when_idle_and_comes_back_even_if_killed(monkeypatch, orbit, know, scout):
    know(KNOWN)
    assert scout.check(text=REWORDED)["conflicts"]
    (child,) = model_processes()
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert scout.check(text=REWORDED)["conflicts"]
    (child,) = model_processes()
    monkeypatch.setattr(process, "IDLE_SECONDS", 0)
    assert scout.check(text=REWORDED)["conflicts"]
    child.wait(30)


def test_a_caller_is_not_kept_waiting_behind_others(monkeypatch, know, scout):
    monkeypatch.setattr(judging, "_CALLERS_AT_ONCE", 0)
    know(KNOWN)
    answer = scout.check(text="The newsletter goes out on Mondays.")
    assert answer["conflicts"] and answer["warnings"] == ["Checked by rule only: the conflict model is busy."]


def test_the_model_keeps_the_plain_cases_and_finds_most_of_the_others():
    model = AdaptedModel()
    judge = DefaultJudge(model)
    plain = [Pair("", "conflict", "", *each[:2]) for each in CONTRADICTIONS]
    result = score(plain + [Pair("", "fine", "", *each) for each in NEAR_MISSES], judge)
    # It takes Globex's price for ours, and what we pay freelancers for what we bill.
    assert result.misses == [] and len(result.false_alarms) <= 2
    result = score([pair for pair in read_pairs() if pair.split == "development"][::3], judge)
    model.close()
    assert result.precision >= 0.88 and result.recall >= 0.8


@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the models extra")
def test_numpy_gives_the_odds_that_torch_does():
    ours, theirs = Deberta().odds, TorchModel(DEFAULT_MODEL).odds
    for pair in read_pairs()[::400]:
        assert ours(pair.existing, pair.new) == pytest.approx(theirs(pair.existing, pair.new), abs=0.03)


def test_callers_get_the_rules_answer_while_the_model_hangs(monkeypatch, know, scout):
    know(KNOWN)
    assert scout.check(text=REWORDED)["conflicts"]
    (child,) = model_processes()
    child.suspend()
    with monkeypatch.context() as impatient:
        impatient.setattr(judging, "_CALLERS_SECONDS", 0.1)
        answers = [scout.check(text="The newsletter goes out on Mondays.") for _ in range(3)]
    child.resume()
    assert all(each["conflicts"] for each in answers)
    assert [each["warnings"] for each in answers] == [
        [f"Checked by rule only: the conflict model {problem}."]
        for problem in ("did not answer in time", "did not answer in time", "is busy")
    ]
    eventually(lambda: scout.check(text=REWORDED)["conflicts"], seconds=120)


def test_the_model_tells_a_rejected_claim_in_other_words_from_another_claim(orbit, owner, scout):
    first = scout.result(content="Acme has over 500 employees.")
    owner.resolve(owner.get("/inbox", subject_id=first["id"])["items"][0], "reject_as_false")
    reworded = "I read their site. More than 500 people work for Acme."
    others = ["Acme has over 900 employees.", "Acme does not have over 500 employees.", "Hooli has over 500 employees."]
    ids = [scout.result(content=each)["id"] for each in (reworded, *others)]
    orbit.work()
    assert {hit["id"] for hit in scout.search(query="*")["hits"]} == set(ids[1:])
