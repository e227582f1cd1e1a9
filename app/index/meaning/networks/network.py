"""A model, ready to run. Its graph is built the first time that it is needed, and kept in the Hugging Face cache."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from filelock import FileLock

from app.index.arrays import Array
from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import SAFETENSORS, UNWRITABLE, ModelFiles, cache_problem, load_repairing
from app.index.meaning.networks.recipe import Recipe, Task, read_recipe
from app.index.meaning.networks.words import Words

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

# Raise it after changing what is built.
_BUILDER = 2
# Far more than a slow machine needs. Whoever waits for the model would wait for ever on a child that hangs.
_BUILD_SECONDS = 1200
GRAPH, WORDS = "graph.onnx", "words"


class Built:
    def __init__(self, recipe: Recipe, graph: Path, words: Path) -> None:
        self._words = Words(words, recipe.config["vocab_size"], recipe.config["hidden_size"])
        self._session = open_session(graph)

    def run(self, text: "Encoding") -> list[Array]:
        # One text at a time: values are scaled to int8 by batch, so a result would depend on its neighbours.
        inputs = {"words": self._words.look_up(np.array([text.ids])), "types": np.array([text.type_ids], np.int64)}
        return list(self._session.run(None, inputs))


class Network:
    """Any number of threads may use one at once."""

    def __init__(self, files: ModelFiles, task: Task, max_tokens: int | None = None) -> None:
        self.recipe = recipe = read_recipe(files, task)
        tokenizer = files.path("tokenizer.json")
        self._built = _cached(recipe, files.path(SAFETENSORS), tokenizer)
        self.tokenizer = read_tokenizer(tokenizer, min(max_tokens or recipe.max_tokens, recipe.max_tokens))

    def run(self, text: str, second: str | None = None) -> Array:
        """The text's vector, or a logit for each label in `recipe.config["id2label"]`."""
        output: Array = self._built.run(self.tokenizer.encode(text, second))[0][0]
        return output


def load_network(name: str, task: Task, max_tokens: int | None = None) -> Network:
    """`name` is a folder, or a model on Hugging Face. Raises `CannotLoad`, or `Unsupported` if it needs torch."""
    return load_repairing(name, lambda: Network(ModelFiles(name), task, max_tokens))


def read_tokenizer(file: Path, max_tokens: int) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    # The file may ask to cut and pad every text to some other length.
    tokenizer.enable_truncation(max_tokens)
    tokenizer.no_padding()
    return tokenizer


def open_session(graph: Path) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Each call stays on its own thread, so that a query never queues behind the backlog.
    options.intra_op_num_threads = 1
    # An arena would keep for good what the longest text needed.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _cached(recipe: Recipe, weights: Path, tokenizer: Path) -> Built:
    from huggingface_hub import constants

    described = json.dumps(vars(recipe))
    source = f"{_BUILDER} {_version_of(weights)} {described}"
    folder = Path(constants.HF_ASSETS_CACHE, "orbit", hashlib.sha256(source.encode()).hexdigest()[:24])
    try:
        return Built(recipe, folder / GRAPH, folder / WORDS)
    except Exception:
        seen = _identity(folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            # It is missing or damaged, unless another process has built it meanwhile.
            if _identity(folder) in (None, seen):
                _build(described, [weights, tokenizer], folder)
    except OSError as error:
        raise CannotLoad(cache_problem(error) or UNWRITABLE) from error
    return Built(recipe, folder / GRAPH, folder / WORDS)


def _version_of(weights: Path) -> str:
    """A download's place in the cache names its revision, so its graph is still found in a copy of the cache."""
    from huggingface_hub import constants

    stat = weights.stat()
    if weights.is_relative_to(constants.HF_HUB_CACHE):
        return f"{weights.relative_to(constants.HF_HUB_CACHE)} {stat.st_size}"
    return f"{weights.resolve()} {stat.st_size} {stat.st_mtime_ns}"


def _identity(folder: Path) -> int | None:
    return folder.stat().st_mtime_ns if folder.is_dir() else None


def _build(recipe: str, sources: list[Path], folder: Path) -> None:
    draft = folder.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    # -P: the server's working folder may hold another package named `app`.
    command = [
        sys.executable,
        "-P",
        "-m",
        "app.index.meaning.networks.building",
        *(str(each.resolve()) for each in sources),
    ]
    try:
        built = subprocess.run(command, input=recipe, text=True, capture_output=True, cwd=draft, timeout=_BUILD_SECONDS)
    except subprocess.TimeoutExpired:
        shutil.rmtree(draft)
        raise CannotLoad("converting its weights took too long") from None
    if built.returncode:
        shutil.rmtree(draft)
        raise CannotLoad("its weights could not be converted") from RuntimeError(built.stderr[-500:])
    for file in draft.iterdir():
        with file.open("r+b") as written:
            os.fsync(written)
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
