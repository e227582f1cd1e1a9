"""Models run by sentence-transformers, from the `models` extra. It takes a GPU where there is one."""

import threading
from collections.abc import Sequence
from importlib.util import find_spec
from types import ModuleType
from typing import Any, Literal

import numpy as np

from app.index.arrays import Array
from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import cache_problem, load_repairing
from app.index.meaning.networks.recipe import MULTILINGUAL_TOKENS, Unsupported

_ENCODING = {"normalize_embeddings": True, "show_progress_bar": False}
_importing = threading.Lock()
# Their int8 graphs have been compared with torch's results.
_MEASURED = (
    "cross-encoder/ms-marco-minilm-l2-v2",
    "cross-encoder/ms-marco-minilm-l4-v2",
    "cross-encoder/ms-marco-minilm-l6-v2",
    "cross-encoder/ms-marco-tinybert-l2-v2",
    "ibm-granite/granite-embedding-107m-multilingual",
    "ibm-granite/granite-embedding-30m-english",
    "ibm-granite/granite-embedding-97m-multilingual-r2",
    "ibm-granite/granite-embedding-small-english-r2",
    "intfloat/e5-small-v2",
    "sentence-transformers/paraphrase-multilingual-minilm-l12-v2",
)


def is_for_torch(name: str) -> bool:
    """Whoever has installed the extra gets any other model at its full precision, and on their GPU."""
    return name.lower() not in _MEASURED and bool(find_spec("sentence_transformers"))


def sentence_transformers() -> ModuleType:
    if not find_spec("sentence_transformers"):
        raise Unsupported
    # transformers imports lazily, and fails when two threads begin at once.
    with _importing:
        import sentence_transformers
        import transformers

        transformers.logging.disable_progress_bar()
    module: ModuleType = sentence_transformers
    return module


def load_model(kind: Literal["SentenceTransformer", "CrossEncoder"], name: str) -> Any:
    model = getattr(sentence_transformers(), kind)
    try:
        return load_repairing(name, lambda: model(name))
    except OSError as error:
        otherwise = "it could not be downloaded or read: check its name, and the network"
        raise CannotLoad(cache_problem(error) or otherwise) from error


def _suited(model: Any) -> Any:
    # Most processors have no half-precision arithmetic, and imitate it ten times more slowly.
    return model.float() if model.device.type == "cpu" else model


def _is_multilingual(model: Any) -> bool:
    return getattr(model.tokenizer, "vocab_size", 0) > MULTILINGUAL_TOKENS


class TorchEncoder:
    def __init__(self, name: str) -> None:
        self._model = _suited(load_model("SentenceTransformer", name))
        self.multilingual = _is_multilingual(self._model)
        # Its tokenizer is set up anew by each call, and refuses to be shared between threads meanwhile.
        self._turn = threading.Lock()

    def reads(self, text: str) -> bool:
        return any(map(str.isalpha, text))

    def knows(self, word: str) -> bool:
        with self._turn:
            return len(self._model.tokenizer.encode(f" {word}", add_special_tokens=False)) == 1

    def encode_query(self, text: str) -> Array:
        with self._turn:
            return np.asarray(self._model.encode_query(text, **_ENCODING), np.float32)

    def encode_passages(self, texts: Sequence[str]) -> Array:
        # A GPU gains from a batch. On a CPU it would only keep queries waiting for their turn.
        size = 1 if self._model.device.type == "cpu" else len(texts)
        return np.concatenate([self._encode_batch(texts[at : at + size]) for at in range(0, len(texts), size)])

    def _encode_batch(self, texts: Sequence[str]) -> Array:
        with self._turn:
            return np.asarray(self._model.encode_document(list(texts), **_ENCODING), np.float32)


class TorchReranker:
    def __init__(self, name: str) -> None:
        self._model = _suited(load_model("CrossEncoder", name))
        self._turn = threading.Lock()
        self.labels: int = self._model.num_labels
        self.multilingual = _is_multilingual(self._model)

    def judge(self, query: str, passage: str) -> float:
        with self._turn:
            return float(self._model.predict([(query, passage)], activation_fn=lambda x: x, show_progress_bar=False)[0])
