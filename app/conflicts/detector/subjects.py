"""The same-subject test: whether the words that only one of two claims has make it a claim about something else."""

from dataclasses import dataclass

from app.conflicts.detector import lexicon
from app.conflicts.detector.claims import Claim, term_of


@dataclass(frozen=True, slots=True)
class Surplus:
    """The terms of one claim that the other lacks, by what they do to it."""

    # They pick out another thing or case: "the extended warranty", "for students", "a competitor".
    narrowing: frozenset[str]
    # They stand before anything shared, where a subject of their own would.
    leading: frozenset[str]
    # Mostly a verb, which may or may not mean what the other claim's does.
    wording: frozenset[str]
    # They add detail: "to Acme", "of a payment".
    detail: frozenset[str]
    # Some of them are a name, a condition or a kind of the thing, which no rewording explains.
    sets_apart: bool

    @property
    def matters(self) -> bool:
        return bool(self.narrowing or self.leading or self.wording)

    @property
    def all(self) -> frozenset[str]:
        return self.narrowing | self.leading | self.wording | self.detail


@dataclass(frozen=True, slots=True)
class Overlap:
    shared: frozenset[str]
    existing: Surplus
    new: Surplus

    @property
    def same_subject(self) -> bool:
        """Detail on one side only. On both it is a contrast: "to Canada" and "to Brazil"."""
        if not self.shared or self.existing.matters or self.new.matters:
            return False
        return not (self.existing.detail and self.new.detail)


def overlap(existing: Claim, new: Claim, *, without_answers: bool = False) -> Overlap:
    ours, theirs = (
        claim.terms.keys() - {term_of(token.word) for token in claim.answer if without_answers}
        for claim in (existing, new)
    )
    shared = frozenset(ours & theirs)
    return Overlap(shared, _surplus(existing, ours - shared, shared), _surplus(new, theirs - shared, shared))


def is_said_last(claim: Claim, terms: frozenset[str], shared: frozenset[str]) -> bool:
    """These come after the shared terms and every value."""
    places = [claim.terms[term].place for term in shared]
    last = max(places + [place for place, token in enumerate(claim.tokens) if token.value])
    return all(claim.terms[term].place > last for term in terms)


def _surplus(claim: Claim, extra: set[str], shared: frozenset[str]) -> Surplus:
    places = {claim.terms[term].place for term in shared}
    first = min(places, default=0)
    narrowing, leading, wording, detail = set[str](), set[str](), set[str](), set[str]()
    sets_apart = False
    for name in extra:
        term = claim.terms[name]
        word = claim.tokens[term.place].word
        if term.place < 0 or word in lexicon.CONDITIONS or name in lexicon.OTHER_PARTY:
            narrowing.add(name)
            sets_apart = True
        elif term.link == "incidental" or (
            term.link == "loose" and term.place - 1 not in places and term.place > first
        ):
            detail.add(name)
        elif term.link == "narrowing" or (term.is_name and term.place > 0) or _modifies(claim, term.place, places):
            narrowing.add(name)
            sets_apart |= term.is_name or _modifies(claim, term.place, places)
        else:
            sets_apart |= term.place == 0 and _opens_with_a_name(claim)
            (leading if term.place < first else wording).add(name)
    return Surplus(frozenset(narrowing), frozenset(leading), frozenset(wording), frozenset(detail), sets_apart)


def _opens_with_a_name(claim: Claim) -> bool:
    """A capital tells nothing there, but a singular subject without an article does: "Globex charges"."""
    return len(claim.tokens) > 1 and not claim.tokens[0].word.endswith("s") and claim.tokens[1].word.endswith("s")


def _modifies(claim: Claim, place: int, shared_places: set[int]) -> bool:
    """It stands right before a shared word, and is not the subject of which that is the verb."""
    following = place + 2 if claim.tokens[place + 1 : place + 2] and claim.tokens[place + 1].word == "s" else place + 1
    is_plural = claim.tokens[place].word.endswith("s") and not claim.tokens[place].word.endswith("ss")
    return following in shared_places and not is_plural
