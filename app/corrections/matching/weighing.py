"""Adding up the signs without the inference model. `python -m benchmarks.correction_weights` fits the weights."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from app.corrections.matching.claims import Claim
from app.corrections.matching.closeness import Closeness
from app.corrections.matching.mentions import Mention

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_RELATED = 0.15
_WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text())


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

    def odds(self, closeness: Closeness | None = None) -> float:
        """On a log scale. Above 0, it is taken for a repeat."""
        if self.is_objected_to:
            return -math.inf
        if self.is_plain:
            return math.inf
        way, signs = self.weighed(closeness)
        return _sum(way, signs) if is_on_topic(signs) else -math.inf

    def promise(self, closeness: Closeness | None = None) -> float:
        """For choosing what a model reads first. It rules nothing out."""
        return _sum(*self.weighed(closeness)) + 4 * self.is_plain - 2 * sum(self.objections.values())

    def weighed(self, closeness: Closeness | None) -> tuple[str, dict[str, float]]:
        found = self.mention.found
        if closeness and found and closeness.reads(found.sentence + self.claim.value[0].sentence):
            return "by meaning", self.signs | closeness.signs(self.claim, self.mention, found)
        return "by words", self.signs


def _sum(way: str, signs: dict[str, float]) -> float:
    return _WEIGHTS[way]["start"] + sum(_WEIGHTS[way][name] * strength for name, strength in signs.items())


def is_on_topic(signs: dict[str, float]) -> bool:
    """However a text is phrased, it takes more than "30 days" to be about the claim."""
    if signs["agreement"]:
        return True
    return "close in meaning" in signs and (signs["rarity"] == 1 or signs["close in meaning"] >= _RELATED)
