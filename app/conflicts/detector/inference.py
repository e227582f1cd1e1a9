"""A second opinion on pairs that are worded too differently for the rules.

An inference model calls almost any two sentences with different figures a contradiction, whatever they are about. So
its answers are only features, which a logistic regression weighs together with those of `features.py`. A first
regression, over those alone, picks the pairs that are worth the model's time.
`benchmarks/conflict_training.py` fits both.
"""

import json
import math
import re
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from app.conflicts.detector import deberta, lexicon
from app.conflicts.detector.claims import Claim
from app.conflicts.detector.features import features
from app.conflicts.detector.rules import Clash, by_polarity, difference, same_occasion
from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import load_repairing
from app.index.meaning.torch_models import load_model

DEFAULT_MODEL = deberta.REPOSITORY
WEIGHTS = Path(__file__).with_name("weights.json")

_WORTH_ASKING, _SURE = 0.25, 0.75
_EVERYWHERE = lexicon.stems(" ".join(lexicon.CONDITIONS) + " other own what how where")
_LABELS = ("contradiction", "entailment", "neutral")
_NOT = re.compile(r"\b(?:^do not|no longer|not|never|no) ", re.IGNORECASE)

# For a premise and a hypothesis, the odds of each label.
Inference = Callable[[str, str], Sequence[float]]


class InferenceModel:
    def __init__(self, name: str) -> None:
        self.odds = load_repairing(name, deberta.Deberta).odds if name == DEFAULT_MODEL else _run_by_torch(name)

    def confirms(self, suspected: Clash) -> bool:
        return _chance("with the model", self.evidence(suspected)) >= _SURE

    def evidence(self, suspected: Clash) -> dict[str, float]:
        existing, new = suspected.existing, suspected.new
        asked = {"forward": (existing.sentence, new.sentence), "backward": (new.sentence, existing.sentence)}
        # Without the one difference, would they say the same?
        if suspected.difference == "negation":
            denial, statement = by_polarity(existing, new)
            asked["undenied"] = statement.clause, _NOT.sub("", denial.clause)
        elif all(suspected.words):
            asked["levelled"] = new.clause.replace(suspected.words[1], suspected.words[0], 1), existing.clause
        found = features(existing, new)
        for question, texts in asked.items():
            for label, odds in zip(_LABELS, self.odds(*texts), strict=True):
                found[f"{suspected.difference}: {question} {label}"] = odds
                found[f"log {question} {label}"] = math.log(max(odds, 1e-6)) / 5
        return found


def _run_by_torch(name: str) -> Inference:
    # Its tokenizer refuses to be shared between threads.
    model, turn = load_model("CrossEncoder", name), threading.Lock()
    places = {label.lower(): place for place, label in model.config.id2label.items()}
    if not {"contradiction", "entailment"} <= places.keys():
        raise CannotLoad("it is no inference model: its labels must include contradiction and entailment")

    def odds(premise: str, hypothesis: str) -> list[float]:
        with turn:
            (scores,) = model.predict([(premise, hypothesis)], apply_softmax=True, show_progress_bar=False)
        against, implied = (float(scores[places[label]]) for label in _LABELS[:2])
        return [against, implied, 1 - against - implied]

    return odds


def suspicion(existing: Claim, new: Claim) -> Clash | None:
    """What the clash would be, if the two have enough words in common to be about one thing."""
    shared = len((existing.terms.keys() & new.terms.keys()) - _EVERYWHERE)
    fewer, more = sorted((len(existing.terms), len(new.terms)))
    if 2 * shared < fewer or 4 * shared < more or not same_occasion(existing, new):
        return None
    if found := difference(existing, new):
        return found
    # The model also takes unrelated sentences for a contradiction, and in prose most share a word with some other.
    if shared < 2 or 5 * shared < 2 * more:
        return None
    return Clash(existing, new, "negation" if existing.negated != new.negated else "other")


def doubt(existing: Claim, new: Claim) -> Clash | None:
    """The same, if the pair is also worth asking the model about."""
    suspected = suspicion(existing, new)
    return suspected if suspected and _chance("without the model", features(existing, new)) >= _WORTH_ASKING else None


def _chance(stage: str, found: dict[str, float]) -> float:
    weights = _weights()[stage]
    return 1 / (1 + math.exp(-weights["bias"] - sum(weights.get(name, 0) * value for name, value in found.items())))


@lru_cache(maxsize=1)
def _weights() -> dict[str, dict[str, float]]:
    stages: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_text())
    return stages
