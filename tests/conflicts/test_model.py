"""With the real inference model."""

from importlib.util import find_spec

import pytest

from app.conflicts.detector.deberta import Deberta
from app.conflicts.detector.inference import DEFAULT_MODEL, _run_by_torch
from app.conflicts.judging import chosen_conflict_model
from app.core.settings import Settings
from benchmarks.conflicts import Unhurried, read_pairs, score

KNOWN, REWORDED = "The newsletter goes out on Fridays.", "We send the newsletter every Monday."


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


@pytest.mark.parametrize("conflict_model", ["/no/such/folder"])
def test_a_model_that_cannot_load_leaves_the_rules_and_says_so(know, owner, scout, conflicts):
    know(KNOWN)
    scout.result(content=REWORDED)
    plain = scout.result(content="The newsletter goes out on Mondays.")
    assert [item["subject_id"] for item in conflicts()] == [plain["id"]]
    assert owner.get("/status")["index_pending"] == 0
    assert "the conflict model is unavailable" in scout.check(text=REWORDED)["warnings"][0]


def test_the_weights_fit_the_features_and_add_to_the_rules():
    pairs = [pair for pair in read_pairs() if pair.split == "training"][::7]
    result = score(pairs, Unhurried(DEFAULT_MODEL))
    assert result.precision >= 0.88 and result.recall >= score(pairs).recall + 0.1


@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the models extra")
def test_numpy_gives_the_odds_that_torch_does():
    ours, theirs = Deberta().odds, _run_by_torch(DEFAULT_MODEL)
    for pair in read_pairs()[::100]:
        assert ours(pair.existing, pair.new) == pytest.approx(theirs(pair.existing, pair.new), abs=0.03)
