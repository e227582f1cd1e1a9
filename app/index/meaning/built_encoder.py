"""An embedding model that runs as a graph built from its safetensors."""

from collections.abc import Sequence

import numpy as np

from app.index.arrays import Array
from app.index.meaning.networks.network import load_network
from app.index.text.scripts import is_mostly_latin


class BuiltEncoder:
    def __init__(self, name: str) -> None:
        self._network = load_network(name, "embed")
        self.multilingual = self._network.recipe.multilingual
        prompts = self._network.recipe.prompts
        self._before_query = prompts.get("query", "")
        self._before_passage = prompts.get("document") or prompts.get("passage", "")

    def reads(self, text: str) -> bool:
        """To an English model, all texts in a script that it does not know mean the same."""
        return any(map(str.isalpha, text)) if self.multilingual else is_mostly_latin(text)

    def knows(self, word: str) -> bool:
        return len(self._network.tokenizer.encode(f" {word}", add_special_tokens=False).ids) == 1

    def encode_query(self, text: str) -> Array:
        return self._encode(self._before_query + text)

    def encode_passages(self, texts: Sequence[str]) -> Array:
        return np.array([self._encode(self._before_passage + text) for text in texts])

    def _encode(self, text: str) -> Array:
        vector = self._network.run(text)
        unit: Array = vector / np.linalg.norm(vector)
        return unit
