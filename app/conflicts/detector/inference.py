"""Asking an inference model whether two sentences conflict.

As published, such a model calls almost any two sentences with different figures a contradiction, whatever they are
about, and sees none between a rule and a deed. So the default one has its upper layers adapted, and a head of its own
that also weighs `figures.py`. `benchmarks/conflict_training.py` fits both.
"""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from app.conflicts.detector import deberta
from app.conflicts.detector.claims import Claim
from app.conflicts.detector.figures import figures
from app.conflicts.detector.process import ModelProcess, ModelStopped
from app.conflicts.detector.rules import clash, difference, same_occasion
from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import load_repairing
from app.index.meaning.torch_models import load_model

DEFAULT_MODEL = deberta.REPOSITORY
WEIGHTS = Path(__file__).with_name("weights.npz")

# Most pairs that a check meets are no conflict, so even odds are not enough.
_CAUTION = 0.8
_OTHER_MODEL_SURE = 0.9
# Callers take turns between batches.
_BATCH = 8

# The clauses of an existing sentence, and those of a new one.
Question = tuple[Sequence[Claim], Sequence[Claim]]


class InferenceModel(Protocol):
    def odds(self, premise: str, hypothesis: str) -> list[float]:
        """Of contradiction, entailment and neither, by the model as it was published."""

    def margins(self, questions: Sequence[Question]) -> list[float]:
        """Above 0 for a conflict, and the higher the surer."""

    def close(self) -> None: ...


def load_inference_model(name: str) -> InferenceModel:
    return load_repairing(name, AdaptedModel) if name == DEFAULT_MODEL else TorchModel(name)


class AdaptedModel:
    def __init__(self, weights: Path = WEIGHTS) -> None:
        with np.load(weights) as stored:
            self._adapter = {name: values.astype(np.float32) for name, values in stored.items()}
        self._head, self._figures, self._bias = map(self._adapter.pop, ("head", "figures", "bias"))
        self.process = ModelProcess(*deberta.model_files())
        try:
            self.odds("It works.", "It works.")
        except ModelStopped as error:
            raise CannotLoad("its process stopped, and the server's log may say why") from error

    def odds(self, premise: str, hypothesis: str) -> list[float]:
        return list(self.process.call("odds", premise, hypothesis))

    def margins(self, questions: Sequence[Question]) -> list[float]:
        found: list[float] = []
        for at in range(0, len(questions), _BATCH):
            batch = questions[at : at + _BATCH]
            texts = [(existing[0].text, new[0].text) for existing, new in batch]
            upper = self.process.call("pooled", texts, self._adapter).reshape(len(batch), -1)[:, -len(self._head) :]
            told = np.array([figures(*question) for question in batch])
            found += (upper @ self._head + told @ self._figures + self._bias - _CAUTION).tolist()
        return found

    def close(self) -> None:
        self.process.abort()


class TorchModel:
    """Any other inference model. Nothing was fitted to it, so it is trusted only where the words are much the same."""

    def __init__(self, name: str) -> None:
        # Its tokenizer refuses to be shared between threads.
        self._model, self._turn = load_model("CrossEncoder", name), threading.Lock()
        self._places = {label.lower(): place for place, label in self._model.config.id2label.items()}
        if not {"contradiction", "entailment"} <= self._places.keys():
            raise CannotLoad("it is no inference model: its labels must include contradiction and entailment")

    def odds(self, premise: str, hypothesis: str) -> list[float]:
        with self._turn:
            (scores,) = self._model.predict([(premise, hypothesis)], apply_softmax=True, show_progress_bar=False)
        against, implied = (float(scores[self._places[label]]) for label in ("contradiction", "entailment"))
        return [against, implied, 1 - against - implied]

    def margins(self, questions: Sequence[Question]) -> list[float]:
        return [max(self._margin(one, other) for one in existing for other in new) for existing, new in questions]

    def _margin(self, existing: Claim, new: Claim) -> float:
        if clash(existing, new):
            return 1
        differs = existing.negated != new.negated or difference(existing, new)
        is_alike = existing.core <= new.terms.keys() or new.core <= existing.terms.keys()
        if not (differs and is_alike and existing.is_plain and new.is_plain and same_occasion(existing, new)):
            return -1
        return self.odds(existing.text, new.text)[0] - _OTHER_MODEL_SURE

    def close(self) -> None:
        """It stays loaded."""
