"""all-MiniLM-L6-v2, from the int8 ONNX file that is published of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.index.arrays import Array
from app.index.meaning.model_cache import ModelFiles
from app.index.meaning.networks.network import open_session, read_tokenizer
from app.index.text.scripts import is_mostly_latin

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"

_MAX_TOKENS = 256


class OnnxEncoder:
    multilingual = False

    def __init__(self, folder: Path | None = None) -> None:
        """`folder` holds a copy of the repository. Without one, it comes from the Hugging Face cache or hub."""
        files = ModelFiles(str(folder or REPOSITORY))
        self._tokenizer = read_tokenizer(files.path("tokenizer.json"), _MAX_TOKENS)
        self._session = open_session(files.path(WEIGHTS))

    def reads(self, text: str) -> bool:
        return is_mostly_latin(text)

    def knows(self, word: str) -> bool:
        # One token, between the two that mark the ends.
        return len(self._tokenizer.encode(word).ids) == 3

    def encode_query(self, text: str) -> Array:
        tokens = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        vector: Array = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector

    def encode_passages(self, texts: Sequence[str]) -> Array:
        # One at a time: int8 activations are scaled by batch, so a text's vector would depend on its neighbours.
        return np.array([self.encode_query(text) for text in texts])
