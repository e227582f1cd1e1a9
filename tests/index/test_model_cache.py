"""A cached model that is damaged. The hub is a stand-in that copies from the real cache."""

import shutil
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants

from app.index.meaning import loading
from app.index.meaning.onnx_encoder import REPOSITORY, WEIGHTS
from tests.support.clock import eventually
from tests.web.conftest import site

__all__ = ["site"]

FILES = ("tokenizer.json", WEIGHTS)


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def embedding_model():
    return "all-MiniLM-L6-v2"


def test_a_model_that_was_cut_short_says_so_and_is_fetched_again(scout, request, tmp_path, monkeypatch):
    whole = {name: Path(huggingface_hub.hf_hub_download(REPOSITORY, name)) for name in FILES}
    snapshot = whole["tokenizer.json"].parent
    copy = tmp_path / "cache" / snapshot.parents[1].name
    shutil.copytree(snapshot.parent, copy / "snapshots", symlinks=True)
    for folder in ("blobs", "refs"):
        shutil.copytree(snapshot.parents[1] / folder, copy / folder)
    cached = copy / "snapshots" / snapshot.name
    (cached / WEIGHTS).write_bytes(whole[WEIGHTS].read_bytes()[:1_000_000])
    fetched, online = [], False

    def download(_repository, name, *, revision, force_download):
        if not online:
            raise ConnectionError("offline")
        fetched.append((name, revision, force_download))
        (cached / name).write_bytes(whole[name].read_bytes())

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(copy.parent))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(loading, "_FIRST_RETRY_SECONDS", 0.05)
    eventually(lambda: "its cached copy is damaged" in str(scout.search(query="tyres").get("warnings")), seconds=60)
    # Only now, since signing in starts the loading.
    assert "its cached copy is damaged" in request.getfixturevalue("site").read("/settings")
    online = True
    eventually(lambda: scout.search(query="tyres")["warnings"] == ["Nothing relevant was found."], seconds=60)
    assert fetched == [(WEIGHTS, snapshot.name, True)]
    assert "reads only Latin script" in scout.search(query="冬季轮胎")["warnings"][0]
