"""Comparing a text with others by rule, in time that grows with the sum of their lengths and not their product."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from app.conflicts.detector.claims import Claim
from app.conflicts.detector.rules import Clash, clash

# For each claim on either side: how many others are looked at, and how many compared.
_LOOKED_AT, _COMPARED = 30, 6


class Matcher:
    """A new text's claims, ready to be compared."""

    def __init__(self, claims: Sequence[Claim]) -> None:
        self._size = len(claims)
        self._with_term: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            for term in claim.terms if claim.is_plain else ():
                self._with_term[term].append(claim)
        self._words = frozenset(self._with_term)

    def clashes(self, existing: Sequence[Claim], *, one_of: int = 1) -> Iterator[Clash]:
        """With one text, of so many that will be compared."""
        if not (touched := [claim for claim in existing if claim.is_plain and claim.core <= self._words]):
            return
        share = 1 + self._size // (one_of * len(existing))
        said = {claim.sentence for claim in existing}
        for claim in touched:
            near = self._near(claim, share)
            # A text that repeats the claim and adds another figure is comparing the two, or means another case.
            if any(new.sentence == claim.sentence for new in near):
                continue
            if first := next(filter(None, (clash(claim, new) for new in near if new.sentence not in said)), None):
                yield first

    def _near(self, claim: Claim, share: int) -> list[Claim]:
        rarest = min((self._with_term[term] for term in claim.core), key=len)[: _LOOKED_AT * share]
        near = (new for new in rarest if new.terms.keys() >= claim.core)
        return sorted(near, key=lambda new: len(claim.terms.keys() ^ new.terms.keys()))[: _COMPARED * share]
