"""Choosing the reranker: a cross-encoder, which reads a query and a passage together."""

from typing import Protocol

from app.core.settings import Settings
from app.index.meaning.encoders import chosen_model
from app.index.meaning.loading import CannotLoad
from app.index.meaning.networks.network import load_network
from app.index.meaning.torch_models import TorchReranker, is_for_torch

DEFAULT_RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"


class Reranker(Protocol):
    labels: int
    multilingual: bool

    def judge(self, query: str, passage: str) -> float:
        """The log-odds that the passage answers the query."""


class BuiltReranker:
    def __init__(self, name: str) -> None:
        self._network = load_network(name, "classify")
        self.labels = len(self._network.run("", ""))
        self.multilingual = self._network.recipe.multilingual

    def judge(self, query: str, passage: str) -> float:
        return float(self._network.run(query, passage)[0])


def chosen_reranker(settings: Settings) -> str | None:
    """Whoever has turned the embedding model off gets no model unasked."""
    name = (settings.reranker_model or "").strip()
    if not name:
        return DEFAULT_RERANKER if chosen_model(settings) else None
    return None if name.lower() == "none" else name


def load_reranker(name: str) -> Reranker:
    reranker = TorchReranker(name) if is_for_torch(name) else BuiltReranker(name)
    if reranker.labels != 1:
        raise CannotLoad(f"it gives {reranker.labels} scores for a passage, and a reranker gives one")
    return reranker
