"""Adding up the signs without the inference model. `python -m benchmarks.correction_weights` fits the weights."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# The odds that a mark needs without the inference model. Less will do if all the claim's words agree, without a doubt.
_NEAR_CERTAIN, _IF_ALL_AGREE = 2.5, 1.5
_DOUBTS = ("subject in doubt", "another's", "noun swapped", "own topic", "value is the topic")
_WEIGHTS: dict[str, float] = json.loads(WEIGHTS_FILE.read_text())


@dataclass(frozen=True)
class Candidate:
    claim: Claim
    mention: Mention
    signs: dict[str, float]
    # Only the inference model can overrule one of these.
    objections: dict[str, bool]
    # An address, or a whole claim in its own words, needs no signs to speak for it.
    is_plain: bool

    @property
    def quote(self) -> str:
        return self.mention.passage.text

    @property
    def evidence(self) -> dict[str, float]:
        return {**self.signs, **self.objections, "is plain": self.is_plain}

    @property
    def is_objected_to(self) -> bool:
        return any(self.objections.values())

    @property
    def is_near_certain(self) -> bool:
        """Whether it may be marked before the inference model has read it."""
        if self.is_plain and not self.claim.value:
            # "We had a record number of talks" has all the words of "Talks are recorded", but not in their order.
            said = iter(each.key for each in self.mention.tokens)
            return all(each.key in said for each in self.claim.tokens if each.is_telling)
        return self.odds() > self.odds_needed

    @property
    def odds_needed(self) -> float:
        all_agree = self.signs["agreement"] == 1 and not any(map(self.signs.get, _DOUBTS))
        return _IF_ALL_AGREE if all_agree else _NEAR_CERTAIN

    def odds(self) -> float:
        """On a log scale. Above 0, it is more likely a repeat than not."""
        if self.is_objected_to:
            return -math.inf
        if self.is_plain:
            return math.inf
        # However a text is phrased, it takes more than "30 days" to be about the claim.
        return self._sum() if self.signs["agreement"] else -math.inf

    def promise(self) -> float:
        """For choosing what a model reads first. It rules nothing out."""
        return self._sum() + 4 * self.is_plain - 2 * sum(self.objections.values())

    def _sum(self) -> float:
        return _WEIGHTS["start"] + sum(_WEIGHTS[name] * strength for name, strength in self.signs.items())
