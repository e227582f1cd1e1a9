"""Models that are slow, missing or changed, and those of the `models` extra."""

import shutil
import threading

import pytest
from huggingface_hub import hf_hub_download
from sqlalchemy import select

from app.core.background.jobs import waiting_for_index
from app.index import jobs, service
from app.index.meaning import loaded_models as meaning
from app.index.meaning import loading, onnx_encoder, torch_models
from app.index.meaning.loaded_models import Meaning
from app.index.models import Space
from app.index.ranking import query
from tests.index.index import opened
from tests.support.clock import eventually

MINILM = "all-MiniLM-L6-v2"
SAME_DIMENSION = "ibm-granite/granite-embedding-30m-english"
TEXTS = {"car": "My car needs new tyres before winter.", "cake": "The cake takes three eggs."}
BY_MEANING = "automobile snow wheels"
only_sqlite = pytest.mark.parametrize("database", ["sqlite"])


@pytest.fixture
def extra():
    return pytest.importorskip("sentence_transformers", reason="needs the models extra")


@pytest.fixture
def embedded(settings):
    with opened(settings, embedding_model=MINILM) as index:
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
    with opened(settings, embedding_model=MINILM) as index:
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
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "config.json").write_text('{"model_type": "t5"}')
    with opened(settings, embedding_model=str(tmp_path / "model")) as index:
        index.put("boat", "The yacht is moored in the harbour.")
        index.work()
        assert (index.status().state, index.status().embedded) == ("unavailable", 0)
        assert "needs the models extra" in index.status().problem
        # The former model carries on, with new texts too.
        assert index.status().former_in_use
        assert (index.ids(BY_MEANING), index.ids("sailing boats")) == (["car"], ["boat"])

        (tmp_path / "copy" / "onnx").mkdir(parents=True)
        for name in ("tokenizer.json", onnx_encoder.WEIGHTS):
            shutil.copy(hf_hub_download(onnx_encoder.REPOSITORY, name), tmp_path / "copy" / name)
        (tmp_path / "model").rename(tmp_path / "broken")
        (tmp_path / "copy").rename(tmp_path / "model")
        eventually(lambda: index.status().state == "ready", seconds=60)
        # The weights are the same, so their vectors were kept.
        assert (index.ids(BY_MEANING), index.status().embedded) == (["car"], 3)


def test_what_was_filed_without_a_model_is_embedded_once_there_is_one(settings, embedded):
    with opened(settings) as index:
        index.put("boat", "The yacht is moored in the harbour.")
    with opened(settings, embedding_model=MINILM) as index:
        index.embedder()
        with index.runtime.database.read() as session:
            assert waiting_for_index(session) == 1
        index.work()
        assert (index.ids("sailing boats"), index.ids(BY_MEANING)) == (["boat"], ["car"])


def change_model(settings, model):
    with opened(settings, embedding_model=model) as index:
        models = index.runtime.component(Meaning)
        assert (index.status().embedded, index.status().total, index.ids("eggs")) == (0, 2, ["cake"])
        assert len(models.embedders(250)) == 2
        # Search by meaning works before, during and after the change.
        for done, id in enumerate(TEXTS):
            assert (index.status().embedded, index.ids(BY_MEANING), index.ids("baking")) == (done, ["car"], ["cake"])
            jobs.embed_document.handler(index.runtime, id)
        eventually(lambda: models.former is None)
        with index.runtime.database.read() as session:
            assert session.scalars(select(Space.model)).all() == [model]
        assert (index.status().embedded, index.ids(BY_MEANING)) == (2, ["car"])
        assert index.ids("quarterly tax filing") == []
        index.work()


@pytest.fixture(autouse=True)
def watchful(monkeypatch):
    monkeypatch.setattr(meaning, "_WATCH_SECONDS", 0.05)


def test_another_model_of_the_same_dimension_embeds_everything_again(settings, embedded):
    change_model(settings, SAME_DIMENSION)
    change_model(settings, MINILM)


@only_sqlite
def test_a_change_that_is_taken_back_half_way_embeds_only_what_it_must(settings, embedded):
    with opened(settings, embedding_model=SAME_DIMENSION) as index:
        jobs.embed_document.handler(index.runtime, "car")
    with opened(settings, embedding_model=MINILM) as index:
        index.runtime.component(Meaning).embedders(250)
        assert (index.status().embedded, index.ids(BY_MEANING), index.ids("baking")) == (1, ["car"], ["cake"])
        index.work()
        assert index.status().embedded == 2


@only_sqlite
def test_a_text_in_hand_when_the_chosen_model_arrives_is_embedded_by_it(settings, embedded, monkeypatch):
    with opened(settings, embedding_model=SAME_DIMENSION) as index:
        models = index.runtime.component(Meaning)
        in_turn = iter(models.embedders(250))
        monkeypatch.setattr(models, "usable", lambda _seconds: next(in_turn))
        jobs.embed_document.handler(index.runtime, "car")
        assert index.status().embedded == 1


def test_a_model_of_another_dimension_embeds_everything_again(settings, embedded, extra, tmp_path):
    model = extra.SentenceTransformer(f"sentence-transformers/{MINILM}", truncate_dim=200)
    model.save(str(tmp_path / "narrow"))
    change_model(settings, str(tmp_path / "narrow"))
    with opened(settings, embedding_model=str(tmp_path / "narrow")) as index:
        assert len(index.embedder().encoder.encode_query("eggs")) == 200


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_server_searches_what_a_worker_embeds(settings, monkeypatch):
    monkeypatch.setattr(loading, "_FIRST_RETRY_SECONDS", 0.05)
    with opened(settings, embedding_model=MINILM, run_jobs=False) as server:
        server.put_all(**TEXTS)
        assert "no worker" in eventually(lambda: server.status().problem, seconds=60)
        with opened(settings, embedding_model=MINILM) as worker:
            worker.work()
        eventually(lambda: server.ids(BY_MEANING) == ["car"], seconds=60)
