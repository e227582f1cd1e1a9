"""The default inference model's arithmetic, in NumPy, so that the default install needs no torch."""

from pathlib import Path
from typing import Any

import numpy as np

from app.index.arrays import Array
from app.index.meaning.loading import CannotLoad

REPOSITORY = "cross-encoder/nli-deberta-v3-xsmall"

_VOCABULARY = "deberta.embeddings.word_embeddings.weight"
_LAYERS, _HEADS, _EPSILON = 12, 6, 1e-7
# The place of distance 0 in the table of relative positions. Beyond 128 tokens the model groups distances.
_CENTRE, _MAX_TOKENS = 256, 128


class Deberta:
    def __init__(self) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(_file("tokenizer.json")))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        stored: Any = safe_open(_file("model.safetensors"), "numpy")
        # Two thirds of the file are the vocabulary's vectors, of which a sentence needs a few.
        self._vocabulary = stored.get_slice(_VOCABULARY)
        self._weights: dict[str, Array] = {name: stored.get_tensor(name) for name in set(stored.keys()) - {_VOCABULARY}}
        self._distances = self._normed(
            self._weights["deberta.encoder.rel_embeddings.weight"], "deberta.encoder.LayerNorm"
        )

    def odds(self, premise: str, hypothesis: str) -> list[float]:
        """Of contradiction, entailment and neither."""
        tokens = self._tokenizer.encode(premise, hypothesis).ids
        state = np.concatenate([self._vocabulary[token : token + 1] for token in tokens])
        state = self._normed(state, "deberta.embeddings.LayerNorm")
        for number in range(_LAYERS):
            layer = f"deberta.encoder.layer.{number}"
            attended = self._linear(self._attend(state, f"{layer}.attention.self"), f"{layer}.attention.output.dense")
            state = self._normed(state + attended, f"{layer}.attention.output.LayerNorm")
            wide = _gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state = self._normed(state + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
        scores = self._linear(_gelu(self._linear(state[0], "pooler.dense")), "classifier")
        return [float(each) for each in _softmax(scores)]

    def _attend(self, state: Array, name: str) -> Array:
        """Each score is the sum of three: word with word, word with distance, and distance with word."""
        size = len(state)
        both = np.concatenate([state, self._distances[_CENTRE - size : _CENTRE + size]])
        (query, query_at), (key, key_at) = (
            np.split(_by_head(self._linear(both, f"{name}.{part}_proj")), [size], axis=1) for part in ("query", "key")
        )
        rows, columns = np.indices((size, size))
        apart = rows - columns + size
        scores = query @ key.mT + (query @ key_at.mT)[:, rows, apart] + (key @ query_at.mT)[:, columns, apart]
        weights = _softmax(scores / (3 * query.shape[-1]) ** 0.5)
        mixed: Array = weights @ _by_head(self._linear(state, f"{name}.value_proj"))
        return mixed.swapaxes(0, 1).reshape(size, -1)

    def _linear(self, values: Array, name: str) -> Array:
        return np.asarray(values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _normed(self, values: Array, name: str) -> Array:
        standard = (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + _EPSILON)
        return np.asarray(standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def _by_head(values: Array) -> Array:
    return values.reshape(len(values), _HEADS, -1).swapaxes(0, 1)


def _gelu(values: Array) -> Array:
    """The usual approximation, as NumPy has no error function."""
    return np.asarray(0.5 * values * (1 + np.tanh(0.7978845608 * values * (1 + 0.044715 * values * values))))


def _softmax(values: Array) -> Array:
    raised = np.exp(values - values.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))


def _file(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, name)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, name))
    except Exception as error:
        raise CannotLoad("it could not be downloaded from Hugging Face") from error
