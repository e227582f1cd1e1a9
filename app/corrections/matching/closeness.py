"""How close a mention is to a claim in meaning, which tells that "postage" is shipping and "wages" are payroll."""

from collections.abc import Callable
from functools import cache

import numpy as np

from app.corrections.matching.claims import Claim
from app.corrections.matching.mentions import Mention
from app.corrections.matching.rivals import could_be_a_noun
from app.corrections.matching.tokens import Token, tokenize
from app.index.arrays import Array
from app.index.meaning.calibration import Calibration
from app.index.meaning.encoders import Encoder

_MOST_WORDS = 20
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
        nearest = sorted(mention.tokens, key=lambda each: abs(each.start - found.start))
        own = {each.key for each in claim.value}
        words = [
            each
            for each in (*nearest, *tokenize(framing))
            if each.is_telling and not each.is_value and each.key not in own
        ]
        anchors = [each for each in claim.tokens if each.key in claim.weighty]
        echoes = self._between([each.text for each in anchors], [each.text for each in words[:_MOST_WORDS]]).max(axis=1)
        nouns = " ".join(each.text for each in mention.clause if each.is_telling and could_be_a_noun(claim, each))
        return {
            "close in meaning": float(self._between([was], [f"{framing} {_without([found])}"])[0, 0]),
            "words echoed": float(echoes.mean()),
            "own words are close": float(self._between([was], [nouns])[0, 0]) if nouns else _NEITHER_WAY,
        }

    def _between(self, some: list[str], others: list[str]) -> Array:
        if not (some and others):
            return np.zeros((1, 1))
        ours, theirs = (np.array([self._vector(text.lower()) for text in each]) for each in (some, others))
        return self._calibration.closeness(ours @ theirs.T)


def _without(value: list[Token]) -> str:
    return value[0].sentence[: value[0].start] + value[0].sentence[value[-1].end :]
