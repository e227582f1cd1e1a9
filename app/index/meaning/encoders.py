"""Choosing the embedding model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from app.core.settings import Settings
from app.index.arrays import Array
from app.index.meaning import onnx_encoder
from app.index.meaning.built_encoder import BuiltEncoder
from app.index.meaning.model_cache import load_repairing
from app.index.meaning.torch_models import TorchEncoder, is_for_torch

_MINILM = ("all-minilm-l6-v2", "sentence-transformers/all-minilm-l6-v2", onnx_encoder.REPOSITORY.lower())


class Encoder(Protocol):
    """Vectors are float32, of length 1."""

    # Otherwise it knows English, and makes only a little of other languages.
    multilingual: bool

    def reads(self, text: str) -> bool:
        """Whether the text's vector would mean anything."""

    def knows(self, word: str) -> bool:
        """Whether the word is in the model's vocabulary, and so is spelled as it was meant."""

    def encode_query(self, text: str) -> Array: ...

    def encode_passages(self, texts: Sequence[str]) -> Array: ...


def chosen_model(settings: Settings) -> str | None:
    """None for search by keyword only."""
    name = settings.embedding_model.strip()
    return None if name.lower() == "none" else name


def load_encoder(name: str) -> Encoder:
    if name.lower() in _MINILM and not Path(name).is_dir():
        return load_repairing(onnx_encoder.REPOSITORY, onnx_encoder.OnnxEncoder)
    folder = Path(name).expanduser()
    # A sentence-transformers folder may have ONNX files too, and says in `modules.json` how to pool them.
    if (folder / onnx_encoder.WEIGHTS).is_file() and not (folder / "modules.json").exists():
        return onnx_encoder.OnnxEncoder(folder)
    return TorchEncoder(str(folder) if folder.is_dir() else name) if is_for_torch(name) else BuiltEncoder(name)
