"""The default reranker: what it changes, what it leaves alone, and when it gives way."""

import threading

import numpy as np
import pytest

from app.core.settings import Settings
from app.index.meaning import loaded_models
from app.index.meaning.loaded_models import Meaning
from app.index.meaning.rerankers import DEFAULT_RERANKER, chosen_reranker
from app.index.ranking.query import LiveIndex
from benchmarks.retrieval_sets import load
from tests.index.index import opened

QUESTION = "how many people live in Berlin"
TEXTS = {
    "echo": "Many people live in Berlin for its clubs.",
    "answer": "3.7 million people live in Berlin, many of them young.",
}


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def settings(settings):
    return settings.model_copy(update={"reranker_model": DEFAULT_RERANKER})


@pytest.fixture
def embedding_model():
    return Settings.model_fields["embedding_model"].default


def watched(runtime, monkeypatch):
    """The passages that the reranker reads from now on."""
    reranker, read = runtime.component(Meaning).reranker.within(250), []
    judge = reranker.judge
    monkeypatch.setattr(reranker, "judge", lambda query, passage: read.append(passage) or judge(query, passage))
    return read


@pytest.mark.parametrize(
    ("embedder", "named", "chosen"),
    [("any", None, DEFAULT_RERANKER), ("none", None, None), ("any", " None", None), ("none", "my/own", "my/own")],
)
def test_it_is_on_wherever_the_embedding_model_is(home, embedder, named, chosen):
    assert chosen_reranker(Settings(home=home, embedding_model=embedder, reranker_model=named)) == chosen


def test_it_lifts_the_answer_unless_it_is_loading_or_the_server_is_busy(settings, monkeypatch):
    arrived, load_reranker = threading.Event(), loaded_models.load_reranker
    monkeypatch.setattr(loaded_models, "load_reranker", lambda name: arrived.wait() and load_reranker(name))
    with opened(settings, embedding_model="none") as index:
        index.put_all(**TEXTS)
        plain = index.matches(QUESTION)
        assert (plain[0].document.id, index.status().reranker_state) == ("echo", "loading")
        arrived.set()
        live = index.runtime.component(LiveIndex)
        reranker = live.meaning.reranker.within(250)
        best = index.matches(QUESTION)[0]
        assert (best.document.id, best.relevance) == ("answer", plain[0].relevance)

        with monkeypatch.context() as patch:
            patch.setattr(live, "reranking_turns", threading.Semaphore(0))
            assert index.matches(QUESTION) == plain
        side_by_side = index.matches(QUESTION)
        monkeypatch.setattr(type(live.traffic), "is_quiet", False)
        assert index.matches(QUESTION) == side_by_side != plain
        read = []

        def overtaken(_query, passage):
            read.append(passage)
            for _ in range(3):
                live.traffic.note_a_call()
            return 0

        monkeypatch.setattr(reranker, "judge", overtaken)
        assert (index.matches(QUESTION), len(read)) == (plain, 1)
        monkeypatch.setattr(type(live.traffic), "is_crowded", True)
        assert (index.matches(QUESTION), len(read)) == (plain, 1)


def test_it_reads_nothing_that_is_settled_or_in_another_language(index, monkeypatch):
    read = watched(index.runtime, monkeypatch)
    index.put_all(
        exact="Paid INV-2041.",
        near="The invoice that was paid late is INV-2042.",
        rent="Die Miete für die Wohnung ist gestiegen.",
        flat="Die Miete für die Wohnung ist zu hoch.",
    )
    index.work()
    assert index.ids("which invoice was paid late INV-2041")[0] == "exact"
    assert len(index.ids("Wie hoch ist die Miete für die Wohnung?")) == len(index.ids("Miete")) == 2
    assert read == []


def test_a_search_is_reranked_and_a_heartbeat_is_not(orbit, scout, monkeypatch):
    read = watched(orbit.runtime, monkeypatch)
    for text in TEXTS.values():
        scout.result(content=text)
    assert len(scout.heartbeat(status="running", task=QUESTION)["related"]) == 2
    assert read == []
    assert scout.search(query=QUESTION)["hits"][0]["snippet"] == TEXTS["answer"]


@pytest.mark.parametrize("name", ["trust-close", "trust-off-topic"])
def test_trust_decides_between_close_answers_only(index, monkeypatch, name):
    cases, read = load(name), watched(index.runtime, monkeypatch)
    for entry in cases.entries:
        index.put(entry.id, entry.text, trust=entry.trust)
    index.work()
    assert np.mean([index.ids(query)[0] in right for query, right in cases.queries]) > 0.9
    assert read


def test_a_better_worded_guess_does_not_pass_a_trusted_answer(index, monkeypatch):
    reranker = index.runtime.component(Meaning).reranker.within(250)
    index.put("guess", "The refund window is 14 days.")
    index.put("rule", "The refund window is 30 days.", trust="authoritative")
    for verdict_on_rule, first in ((1, "rule"), (-5, "guess")):
        monkeypatch.setattr(reranker, "judge", lambda _, text, odds=verdict_on_rule: 11 if "14" in text else odds)
        assert index.ids("refund window")[0] == first
