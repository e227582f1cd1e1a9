"""A cache that was moved or cannot be written, and a reranker that cannot be had."""

import errno
import shutil

import huggingface_hub
import pytest
from huggingface_hub import constants

from app.index.meaning import loaded_models
from app.index.meaning.loaded_models import Meaning
from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import SAFETENSORS, ModelFiles
from app.index.meaning.networks import network
from tests.index.test_networks import PAIRS, SMALLEST
from tests.web.conftest import site

__all__ = ["site"]


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def settings(settings, monkeypatch):
    def refuse(_name):
        raise CannotLoad("it has no weights")

    monkeypatch.setattr(loaded_models, "load_reranker", refuse)
    return settings.model_copy(update={"reranker_model": "example/reranker"})


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OSError(errno.EACCES, "Permission denied", "/models/hub"), "cannot be written to"),
        (OSError(errno.EROFS, "Read-only file system", "/models/hub"), "cannot be written to"),
        (OSError(errno.ENOSPC, "No space left on device"), "is full"),
        (OSError(errno.EACCES, "Permission denied"), "the network"),
    ],
)
def test_a_failed_download_names_its_cause(monkeypatch, error, said):
    def download(*_):
        raise error

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(CannotLoad, match=said):
        ModelFiles("example/model").path("config.json")


def test_a_copy_of_the_cache_needs_nothing_built(tmp_path, monkeypatch):
    expected = network.load_network(SMALLEST, "classify").run(*PAIRS[1])
    model = ModelFiles(SMALLEST).path(SAFETENSORS).parents[2]
    shutil.copytree(model, tmp_path / "hub" / model.name, copy_function=shutil.copy)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(network, "_build", lambda *_: pytest.fail("It was built again."))
    assert network.load_network(SMALLEST, "classify").run(*PAIRS[1]) == expected


def test_settings_says_why_the_reranker_is_unavailable(orbit, site):
    assert orbit.runtime.component(Meaning).reranker.within(60) is None
    assert "The reranker cannot be loaded: it has no weights" in site.read("/settings")
