"""Comparing a text with others, in time that grows with the sum of their lengths and not their product."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol

from app.conflicts.detector.claims import Claim
from app.conflicts.detector.inference import doubt
from app.conflicts.detector.rules import Clash, clash

# For each claim on either side: how many others are looked at, compared by rule, and offered to the model.
_LOOKED_AT, _COMPARED, _JUDGED = 30, 6, 2


class SecondOpinion(Protocol):
    """On pairs that the rules doubt but do not flag."""

    # How many more it will look at.
    questions: int

    def confirms(self, suspected: Clash) -> bool: ...


class Matcher:
    """A new text's claims, ready to be compared."""

    def __init__(self, claims: Sequence[Claim], judge: SecondOpinion | None = None) -> None:
        self._judge = judge
        self._size = len(claims)
        self._with_term: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            for term in claim.terms:
                self._with_term[term].append(claim)
        self._words = frozenset(self._with_term)
        # A denial contradicts only what has all of its terms, so it is enough to file it under the rarest.
        self._denials: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            if claim.negated:
                self._denials[min(claim.terms, key=lambda term: len(self._with_term[term]))].append(claim)
        self._denied = frozenset(self._denials)

    def clashes(self, existing: Sequence[Claim], *, one_of: int = 1) -> Iterator[Clash]:
        """With one text, of so many that will be compared."""
        if not (touched := self._touched(existing)):
            return
        share = 1 + self._size // (one_of * len(existing))
        said = {claim.sentence for claim in existing}
        for claim in touched:
            near = [] if claim.passing and not claim.dates else self._near(claim, share)
            # A text that repeats the claim and adds another figure is comparing the two, or means another case.
            if any(new.sentence == claim.sentence for new in near):
                continue
            near = [new for new in near if new.sentence not in said]
            found = chain((clash(claim, new) for new in near), (self._judged(claim, new) for new in near[:_JUDGED]))
            if first := next(filter(None, found), None):
                yield first

    def _touched(self, existing: Sequence[Claim]) -> Sequence[Claim]:
        """Without those that nothing here could contradict, which is nearly all."""
        words, denied = self._words, self._denied
        if self._has_a_judge:
            return [
                claim
                for claim in existing
                if 4 * len(words.intersection(claim.terms)) >= len(claim.terms) or self._may_be_denied(claim)
            ]
        return [
            claim
            for claim in existing
            if claim.core <= words or (not denied.isdisjoint(claim.terms) and self._may_be_denied(claim))
        ]

    def _may_be_denied(self, claim: Claim) -> bool:
        filed = (self._denials[term] for term in self._denied.intersection(claim.terms))
        terms = claim.terms.keys()
        return any(len(some) > _LOOKED_AT or any(each.terms.keys() <= terms for each in some) for some in filed)

    def _near(self, claim: Claim, share: int) -> list[Claim]:
        rarest = sorted(filter(None, map(self._with_term.get, claim.terms)), key=len)[:2]
        seen = {id(new): new for claims in rarest for new in claims[: _LOOKED_AT * share]}
        terms = claim.terms.keys()
        near: Iterable[Claim] = seen.values()
        if not self._has_a_judge:
            near = [new for new in near if new.terms.keys() >= claim.core or new.terms.keys() <= terms]
        return sorted(near, key=lambda new: len(terms ^ new.terms.keys()))[: _COMPARED * share]

    @property
    def _has_a_judge(self) -> bool:
        return bool(self._judge and self._judge.questions)

    def _judged(self, existing: Claim, new: Claim) -> Clash | None:
        if self._judge and self._judge.questions and (suspected := doubt(existing, new)):
            return suspected if self._judge.confirms(suspected) else None
        return None
