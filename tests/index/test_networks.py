"""Graphs built from safetensors, against what torch makes of the same weights."""

import json

import numpy as np
import pytest
from huggingface_hub import constants

from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import ModelFiles
from app.index.meaning.networks import network
from app.index.meaning.networks.network import load_network
from app.index.meaning.networks.recipe import Unsupported

SMALLEST = "cross-encoder/ms-marco-TinyBERT-L2-v2"
# Longer than ModernBERT's local window.
LONG = " ".join(f"Shipment {number} left Gdańsk late, because the crane was being repaired." for number in range(12))
PAIRS = [("why was the freight delayed", LONG), ("how many live in Berlin", "Berlin has 3.7 million inhabitants.")]


@pytest.fixture
def torch_models():
    return pytest.importorskip("sentence_transformers", reason="needs the models extra")


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """A model in a folder, and an empty cache of graphs."""
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).write_bytes(ModelFiles(SMALLEST).path(name).read_bytes())
    return tmp_path


@pytest.mark.parametrize(
    "name",
    [
        "intfloat/e5-small-v2",
        "ibm-granite/granite-embedding-30m-english",
        "ibm-granite/granite-embedding-small-english-r2",
    ],
)
def test_vectors_are_those_of_torch(torch_models, name):
    texts = ["tyres", *PAIRS[0]]
    exact = torch_models.SentenceTransformer(name, model_kwargs={"dtype": "float32"})
    built = np.array(list(map(load_network(name, "embed").run, texts)))
    cosines = (built * exact.encode(texts, normalize_embeddings=True)).sum(axis=1) / np.linalg.norm(built, axis=1)
    assert cosines.min() > 0.985


def test_logits_are_those_of_torch(torch_models):
    exact, built = torch_models.CrossEncoder(SMALLEST), load_network(SMALLEST, "classify")
    expected = exact.predict(PAIRS, activation_fn=lambda logits: logits)
    assert [built.run(*pair)[0] for pair in PAIRS] == pytest.approx(expected, abs=0.3)


def test_a_graph_is_built_once_and_again_if_it_is_damaged(copy, monkeypatch):
    builds, build = [], network._build
    monkeypatch.setattr(network, "_build", lambda *arguments: builds.append(build(*arguments)))
    first, second = (load_network(str(copy), "classify").run(*PAIRS[0]) for _ in range(2))
    assert (len(builds), first) == (1, second)
    for count, name in enumerate(("weights", "words"), 2):
        (file,) = copy.glob(f"assets/orbit/*/{name}")
        file.write_bytes(file.read_bytes()[:100_000])
        assert (load_network(str(copy), "classify").run(*PAIRS[0]), len(builds)) == (first, count)


def test_what_cannot_be_built_says_why_and_leaves_nothing(copy, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CannotLoad, match="took too long"):
        patch.setattr(network, "_BUILD_SECONDS", 0)
        load_network(str(copy), "classify")
    (copy / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(CannotLoad, match="could not be converted"):
        load_network(str(copy), "classify")
    assert [each.suffix for each in copy.glob("assets/orbit/*") if each.is_dir()] == []
    (copy / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(Unsupported, match="models extra"):
        load_network(str(copy), "classify")
