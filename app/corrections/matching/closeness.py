"""How close a mention is to a claim in meaning, which tells that "postage" is shipping and "wages" are payroll."""

from collections.abc import Callable
from functools import cache

import numpy as np

from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.rivals import could_be_a_noun
from app.corrections.matching.tokens import Token
from app.index.arrays import Array
from app.index.meaning.calibration import Calibration
from app.index.meaning.encoders import Encoder

# For a clause with no words of its own. About the usual closeness of those that have some.
_NEITHER_WAY = 0.3


class Closeness:
    def __init__(self, encoder: Encoder, calibration: Calibration) -> None:
        self.reads, self._calibration = encoder.reads, calibration
        self._vector: Callable[[str], Array] = cache(lambda text: encoder.encode_passages([text])[0])

    def signs(self, claim: Claim, mention: Mention, found: Token) -> dict[str, float]:
        """The value is left out of both, since they have it in common whatever they are about."""
        passage, was = mention.passage, _without(claim.value)
        framing = f"{mention.text.title}. {passage.heading} {mention.column} {passage.before}"
        nouns = " ".join(each.text for each in mention.clause if each.is_telling and could_be_a_noun(claim, each))
        return {
            "close in meaning": self._between(was, f"{framing} {_without([found])}"),
            "own words are close": self._between(was, nouns) if nouns else _NEITHER_WAY,
        }

    def _between(self, one: str, other: str) -> float:
        ours, theirs = (np.array([self._vector(each.lower())]) for each in (one, other))
        return float(self._calibration.closeness(ours @ theirs.T)[0, 0])


def _without(value: list[Token]) -> str:
    return value[0].sentence[: value[0].start] + value[0].sentence[value[-1].end :]
