"""Adding up the signs, by a logistic regression. `python -m benchmarks.correction_weights` fits its weights."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

from app.corrections.matching.claims import Claim
from app.corrections.matching.closeness import Closeness
from app.corrections.matching.entailment import Inference, entailment_signs
from app.corrections.matching.mentions import Mention

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_RELATED = 0.15
_WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text())


@dataclass(frozen=True)
class Candidate:
    claim: Claim
    mention: Mention
    # Empty where there is nothing to weigh.
    signs: dict[str, float] = field(default_factory=dict)

    @property
    def quote(self) -> str:
        return self.mention.passage.text

    def odds(self, closeness: Closeness | None = None, infer: Inference | None = None) -> float:
        """On a log scale. Above 0, it is taken for a repeat."""
        if not (self.signs and (found := self.mention.found)):
            return math.inf
        weights, signs = _WEIGHTS["by words"], self.signs
        if closeness and closeness.reads(found.sentence + self.claim.value[0].sentence):
            weights, signs = _WEIGHTS["by meaning"], signs | closeness.signs(self.claim, self.mention, found)
            if infer and (inferred := entailment_signs(infer, self.claim, self.mention, found)):
                weights, signs = _WEIGHTS["by inference"], signs | inferred
        if not is_on_topic(signs):
            return -math.inf
        return weights["start"] + sum(weights[name] * strength for name, strength in signs.items())


def is_on_topic(signs: dict[str, float]) -> bool:
    """However a text is phrased, it takes more than "30 days" to be about the claim."""
    if signs["agreement"]:
        return True
    return "close in meaning" in signs and (signs["rarity"] == 1 or signs["close in meaning"] >= _RELATED)
