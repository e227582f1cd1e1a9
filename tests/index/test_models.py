"""Models that are slow, missing or changed, and those of the `models` extra."""

import shutil
import threading

import pytest
from huggingface_hub import hf_hub_download

from app.core.background.jobs import waiting_for_index
from app.index import service
from app.index.meaning import loaded_models as meaning
from app.index.meaning import loading, onnx_encoder, torch_models
from app.index.meaning.loaded_models import Meaning
from app.index.ranking import query
from tests.index.index import opened
from tests.support.clock import eventually

DEFAULT = "all-MiniLM-L6-v2"
SAME_DIMENSION, RERANKER = "intfloat/e5-small-v2", "cross-encoder/ms-marco-MiniLM-L6-v2"
TEXTS = {"car": "My car needs new tyres before winter.", "cake": "The cake takes three eggs."}
BY_MEANING = "automobile snow wheels"
only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def extra():
    return pytest.importorskip("sentence_transformers", reason="needs the models extra")


@pytest.fixture
def embedded(settings):
    with opened(settings, embedding_model=DEFAULT) as index:
        index.put_all(**TEXTS)
        index.work()


@only_sqlite
def test_keyword_only_by_choice_needs_no_excuse(index):
    index.put_all(**TEXTS)
    assert service.prepare(index.runtime, "eggs").keyword_only_reason is None
    assert service.embed(index.runtime, ["eggs"]) is None
    assert (index.status().state, index.status().total) == ("off", 2)


@only_sqlite
def test_search_is_by_keyword_while_the_model_loads(settings, monkeypatch):
    arrived, load = threading.Event(), meaning.load_encoder
    monkeypatch.setattr(meaning, "load_encoder", lambda name: arrived.wait() and load(name))
    monkeypatch.setattr(query, "_PATIENCE_SECONDS", 0)
    with opened(settings, embedding_model=DEFAULT) as index:
        index.put_all(**TEXTS)
        assert (index.ids("eggs"), index.status().state) == (["cake"], "loading")
        assert "still loading" in service.prepare(index.runtime, "eggs").keyword_only_reason
        arrived.set()
        index.work()
        assert index.ids(BY_MEANING) == ["car"]


@only_sqlite
def test_a_model_that_cannot_load_loses_nothing_and_is_tried_again(settings, embedded, monkeypatch, tmp_path):
    monkeypatch.setattr(torch_models, "find_spec", lambda name: None)
    monkeypatch.setattr(loading, "_FIRST_RETRY_SECONDS", 0.05)
    with opened(settings, embedding_model=str(tmp_path / "model")) as index:
        index.put("new", "Fresh eggs")
        index.work()
        assert (index.ids("eggs"), index.status().state) == (["new", "cake"], "unavailable")
        assert "needs the models extra" in service.prepare(index.runtime, "eggs").keyword_only_reason

        (tmp_path / "copy" / "onnx").mkdir(parents=True)
        for name in ("tokenizer.json", onnx_encoder.WEIGHTS):
            shutil.copy(hf_hub_download(onnx_encoder.REPOSITORY, name), tmp_path / "copy" / name)
        (tmp_path / "copy").rename(tmp_path / "model")
        eventually(lambda: index.status().state == "ready", seconds=60)
        # The weights are the same, so their vectors were kept.
        assert (index.ids(BY_MEANING), index.status().embedded) == (["car"], 2)


def test_what_was_filed_without_a_model_is_embedded_once_there_is_one(settings, embedded):
    with opened(settings) as index:
        index.put("boat", "The yacht is moored in the harbour.")
    with opened(settings, embedding_model=DEFAULT) as index:
        index.embedder()
        with index.runtime.database.read() as session:
            assert waiting_for_index(session) == 1
        index.work()
        assert (index.ids("sailing boats"), index.ids(BY_MEANING)) == (["boat"], ["car"])


def change_model(settings, model):
    with opened(settings, embedding_model=model) as index:
        assert (index.status().embedded, index.status().total, index.ids("eggs")) == (0, 2, ["cake"])
        index.embedder()
        assert (index.ids("eggs"), index.ids(BY_MEANING)) == (["cake"], [])
        index.work()
        assert (index.status().embedded, index.ids(BY_MEANING)) == (2, ["car"])
        assert index.ids("quarterly tax filing") == []


def test_another_model_of_the_same_dimension_embeds_everything_again(settings, embedded, extra):
    change_model(settings, SAME_DIMENSION)
    change_model(settings, DEFAULT)


def test_a_model_of_another_dimension_embeds_everything_again(settings, embedded, extra, tmp_path):
    model = extra.SentenceTransformer(f"sentence-transformers/{DEFAULT}", truncate_dim=200)
    model.save(str(tmp_path / "narrow"))
    change_model(settings, str(tmp_path / "narrow"))
    with opened(settings, embedding_model=str(tmp_path / "narrow")) as index:
        assert len(index.embedder().encoder.encode_query("eggs")) == 200


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_server_searches_what_a_worker_embeds(settings, monkeypatch):
    monkeypatch.setattr(loading, "_FIRST_RETRY_SECONDS", 0.05)
    with opened(settings, embedding_model=DEFAULT, run_jobs=False) as server:
        server.put_all(**TEXTS)
        assert "no worker" in eventually(lambda: server.status().problem, seconds=60)
        with opened(settings, embedding_model=DEFAULT) as worker:
            worker.work()
        eventually(lambda: server.ids(BY_MEANING) == ["car"], seconds=60)


@only_sqlite
def test_a_reranker_lifts_the_answer(settings, extra):
    question = "how many people live in Berlin"
    with opened(settings) as index:
        index.put_all(echo="Many people live to party in Berlin.", answer="Berlin has 3.7 million inhabitants.")
        index.put("other", "Many people live for football.")
        assert index.ids(question) == ["echo", "other", "answer"]
    with opened(settings, reranker_model=RERANKER) as index:
        assert index.runtime.component(Meaning).reranker.within(250)
        assert index.ids(question).index("answer") < index.ids(question).index("other")
