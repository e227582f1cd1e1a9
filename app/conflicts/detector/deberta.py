"""The default inference model's arithmetic, in NumPy, so that the default install needs no torch."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from app.index.arrays import Array

REPOSITORY = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LAYERS = 12

_VOCABULARY = "deberta.embeddings.word_embeddings.weight"
_HEAD_SIZE, _EPSILON, _SEPARATOR = 64, 1e-7, 2
# The place of distance 0 in the table of relative positions. Beyond 128 tokens the model groups distances.
_CENTRE, _MAX_TOKENS = 256, 128

# A premise and a hypothesis.
Pair = tuple[str, str]
# Low-rank changes to linear layers: "NAME.down" and "NAME.up" for each.
Adapter = Mapping[str, Array]


class Deberta:
    def __init__(self, *files: Path) -> None:
        from safetensors import safe_open
        from tokenizers import Tokenizer

        tokenizer, weights = files or model_files()
        self.tokenizer = Tokenizer.from_file(str(tokenizer))
        self.tokenizer.enable_truncation(_MAX_TOKENS)
        self.tokenizer.no_padding()
        with safe_open(weights, "numpy") as stored:
            names = set(stored.keys()) - {_VOCABULARY}
            self._weights: dict[str, Array] = {name: stored.get_tensor(name).astype(np.float32) for name in names}
        # Half of the file is the vocabulary's vectors, of which a sentence needs a few.
        reopened: Any = safe_open(weights, "numpy")
        self._vocabulary = reopened.get_slice(_VOCABULARY)
        table = self._weights["deberta.encoder.rel_embeddings.weight"][_CENTRE - _MAX_TOKENS : _CENTRE + _MAX_TOKENS]
        distances = self._normed(table, "deberta.encoder.LayerNorm")
        self._distances = {
            name: _by_head(self._linear(distances, name, {}))
            for name in (each.removesuffix(".bias") for each in names)
            if name.endswith(("query_proj", "key_proj"))
        }

    def odds(self, premise: str, hypothesis: str) -> list[float]:
        """Of contradiction, entailment and neither."""
        ((_, states),) = self.states([(premise, hypothesis)])
        scores = self._linear(_gelu(self._linear(states[-1, 0], "pooler.dense", {})), "classifier", {})
        entailment, neither, contradiction = _softmax(scores).tolist()
        return [contradiction, entailment, neither]

    def pooled(self, pairs: Sequence[Pair], adapter: Adapter | None = None) -> Array:
        """For each pair and layer: the first token's state, the mean of the premise's and that of the hypothesis's."""
        return np.array([pooling(tokens) @ states for tokens, states in self.states(pairs, adapter)])

    def states(
        self, pairs: Sequence[Pair], adapter: Adapter | None = None, layers: int = LAYERS
    ) -> list[tuple[list[int], Array]]:
        """For each pair, its tokens and their states after each layer. Several at once are quicker than one by one."""
        rows, changes = [self.tokenizer.encode(*pair).ids for pair in pairs], adapter or {}
        spans = [slice(*ends) for ends in pairwise(np.cumsum([0, *map(len, rows)]))]
        state = np.concatenate([self._vocabulary[token : token + 1] for row in rows for token in row])
        states = [self._normed(state.astype(np.float32), "deberta.embeddings.LayerNorm")]
        for layer in (f"deberta.encoder.layer.{number}" for number in range(layers)):
            mixed = self._attend(states[-1], spans, f"{layer}.attention.self", changes)
            attended = self._linear(mixed, f"{layer}.attention.output.dense", changes)
            state = self._normed(states[-1] + attended, f"{layer}.attention.output.LayerNorm")
            wide = _gelu(self._linear(state, f"{layer}.intermediate.dense", changes))
            state = state + self._linear(wide, f"{layer}.output.dense", changes)
            states.append(self._normed(state, f"{layer}.output.LayerNorm"))
        stacked = np.array(states[1:])
        return [(row, stacked[:, span]) for row, span in zip(rows, spans, strict=True)]

    def _attend(self, state: Array, spans: list[slice], name: str, adapter: Adapter) -> Array:
        """Each score is the sum of three: word with word, word with distance, and distance with word."""
        parts = [_by_head(self._linear(state, f"{name}.{part}_proj", adapter)) for part in ("query", "key", "value")]
        mixed = np.empty_like(state)
        for span in spans:
            query, key, value = (part[:, span] for part in parts)
            size = query.shape[1]
            within = slice(_MAX_TOKENS - size, _MAX_TOKENS + size)
            query_at, key_at = (self._distances[f"{name}.{part}_proj"][:, within] for part in ("query", "key"))
            rows, columns = np.indices((size, size))
            apart = rows - columns + size
            scores = query @ key.mT + (query @ key_at.mT)[:, rows, apart] + (key @ query_at.mT)[:, columns, apart]
            mixed[span] = (_softmax(scores / (3 * _HEAD_SIZE) ** 0.5) @ value).swapaxes(0, 1).reshape(size, -1)
        return mixed

    def _linear(self, values: Array, name: str, adapter: Adapter) -> Array:
        result: Array = values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        if f"{name}.down" in adapter:
            result += values @ adapter[f"{name}.down"] @ adapter[f"{name}.up"]
        return result

    def _normed(self, values: Array, name: str) -> Array:
        standard = (values - values.mean(-1, keepdims=True)) / np.sqrt(values.var(-1, keepdims=True) + _EPSILON)
        return np.asarray(standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"])


def model_files() -> list[Path]:
    # Imported here, so that the model's own process does without them.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    from app.index.meaning.loading import CannotLoad

    found = {name: try_to_load_from_cache(REPOSITORY, name) for name in ("tokenizer.json", "model.safetensors")}
    try:
        return [Path(at if isinstance(at, str) else hf_hub_download(REPOSITORY, name)) for name, at in found.items()]
    except Exception as error:
        raise CannotLoad("it could not be downloaded from Hugging Face") from error


def pooling(tokens: list[int]) -> Array:
    """The share of each token in the three pooled states."""
    shares, second = np.zeros((3, len(tokens)), np.float32), tokens.index(_SEPARATOR) + 1
    shares[0, 0] = shares[1, 1:second] = shares[2, second:] = 1
    return np.asarray(shares / shares.sum(1, keepdims=True))


def _by_head(values: Array) -> Array:
    return values.reshape(len(values), -1, _HEAD_SIZE).swapaxes(0, 1)


def _gelu(values: Array) -> Array:
    """The usual approximation, as NumPy has no error function."""
    return np.asarray(0.5 * values * (1 + np.tanh(0.7978845608 * values * (1 + 0.044715 * values * values))))


def _softmax(values: Array) -> Array:
    raised = np.exp(values - values.max(-1, keepdims=True))
    return np.asarray(raised / raised.sum(-1, keepdims=True))
