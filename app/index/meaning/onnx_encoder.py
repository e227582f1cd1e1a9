"""The default embedding model, as int8 ONNX: it loads in a twentieth of torch's time and a fifth of its memory."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.index.arrays import Array
from app.index.meaning.loading import CannotLoad

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"

_MAX_TOKENS = 256
_LAST_LATIN = "\u024f"


class OnnxEncoder:
    def __init__(self, folder: Path | None = None) -> None:
        """`folder` holds a copy of the repository. Without one, it comes from the Hugging Face cache or hub."""
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(_file(folder, "tokenizer.json")))
        # The file asks to cut and pad every text to 128 tokens.
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.no_padding()
        options = onnxruntime.SessionOptions()
        # Each call stays on its own thread, so that a query never queues behind the backlog.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_file(folder, WEIGHTS), options, ["CPUExecutionProvider"])

    def reads(self, text: str) -> bool:
        """To this model, all texts in a script that it does not know mean the same."""
        letters = [letter for letter in text if letter.isalpha()]
        return 2 * sum(letter <= _LAST_LATIN for letter in letters) > len(letters)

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


def _file(folder: Path | None, name: str) -> Path:
    if folder:
        return folder / name
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # A cached file is used without asking the hub, which keeps vectors comparable and starts quick when offline.
    cached = try_to_load_from_cache(REPOSITORY, name)
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, name))
    except Exception as error:
        raise CannotLoad("it could not be downloaded from Hugging Face") from error
