"""The plain contradictions, which need no model: the same words, and one thing that differs."""

from dataclasses import dataclass
from typing import Literal

from app.conflicts.detector import lexicon
from app.conflicts.detector.amounts import currency_of
from app.conflicts.detector.claims import Claim, term_of
from app.conflicts.detector.values import Amount, Value, When, agree, comparable

Difference = Literal["amount", "date", "name", "negation", "other"]


@dataclass(frozen=True, slots=True)
class Clash:
    existing: Claim
    new: Claim
    difference: Difference
    # The words that differ, as each side has them.
    words: tuple[str, str] = ("", "")

    def reversed(self) -> "Clash":
        return Clash(self.new, self.existing, self.difference, (self.words[1], self.words[0]))

    @property
    def is_of_two_limits(self) -> bool:
        """Two rules for the same thing, such as "under 300 words" and "under 500 words". A report is no rule."""
        existing, new = self.existing, self.new
        if self.difference != "amount" or existing.passing or new.passing or existing.core != new.core:
            return False
        differing = _unmatched(existing, new) + _unmatched(new, existing)
        bounds = {value.bound if isinstance(value, Amount) else "exactly" for value in differing}
        return bounds in ({"at most"}, {"at least"})

    @property
    def reason(self) -> str:
        if all(self.words):
            return f"The {self.difference} differs: {self.words[1]} against {self.words[0]}."
        return "One denies what the other states." if self.difference == "negation" else "They cannot both hold."


def clash(existing: Claim, new: Claim) -> Clash | None:
    if not (existing.is_plain and new.is_plain and same_occasion(existing, new)):
        return None
    if existing.negated != new.negated:
        denied = _denies(existing, new) if existing.negated else _denies(new, existing)
        return Clash(existing, new, "negation") if denied else None
    if not (new.terms.keys() >= existing.core and (found := difference(existing, new))):
        return None
    if new.core <= existing.terms.keys():
        # Detail on both sides is a contrast: "gave Acme" and "gave Globex".
        return found if found.difference == "name" or existing.core == existing.terms.keys() else None
    return found if _breaks_a_rule(found) else None


def same_occasion(existing: Claim, new: Claim) -> bool:
    """Nothing contradicts the report of one occasion, except another account of the same date."""
    dates = (value for value in existing.values if isinstance(value, When) and value.comes_once)
    return not existing.passing or any(date in new.values for date in dates)


def difference(existing: Claim, new: Claim) -> Clash | None:
    """The one value or name in which two statements differ, whatever they are about."""
    if existing.negated or new.negated:
        return None
    ours, theirs = _unmatched(existing, new), _unmatched(new, existing)
    if len(existing.values) == 1 and len(new.values) > 1:
        # Of several figures of its kind, the one that stands by the shared words is meant.
        meant = [value for value in _beside(new, existing) if comparable(existing.values[0], value)]
        if len(meant) == 1:
            ours, theirs = ([], []) if agree(existing.values[0], meant[0]) else (existing.values, meant)
    pairs = [(one, other) for one in ours for other in theirs if comparable(one, other)]
    if not pairs:
        return None if ours and theirs else _other_name(existing, new)
    one, other = pairs[0]
    # Two differences are two facts, and a figure for one period says nothing of a figure for another or for none.
    if len(pairs) > 1 or any(type(value) is not type(one) for value in ours + theirs):
        return None
    if new.passing and isinstance(one, Amount) and isinstance(other, Amount) and one.is_kept_by(other):
        return None
    words = _written(existing, one), _written(new, other)
    return Clash(existing, new, "amount" if isinstance(one, Amount) else "date", words)


def _breaks_a_rule(found: Clash) -> bool:
    """A limit, or a rule about every case, holds whatever else is said of one case: "20% off the first year"."""
    existing, new = found.existing, found.new
    if not lexicon.OTHER_PARTY.isdisjoint(new.terms):
        return False
    if found.difference == "name":
        return not lexicon.UNIVERSAL.isdisjoint(existing.words)
    limits = [value for value in existing.values if isinstance(value, Amount) and value.bound != "exactly"]
    return any(comparable(limit, value) for limit in limits for value in _beside(new, existing))


def _denies(denial: Claim, statement: Claim) -> bool:
    """A denial that is narrower than the statement is an exception, and one lapse leaves a habit standing."""
    if not statement.core <= denial.terms.keys() <= statement.terms.keys():
        return False
    # "Need not" denies only a duty.
    is_waived, is_duty = (not lexicon.REQUIRING.isdisjoint(map(term_of, each.words)) for each in (denial, statement))
    if denial.passing or _unmatched(denial, statement) or (is_waived and not (is_duty or "must" in statement.words)):
        return False
    # One shared word is a topic, unless both say that it is offered or allowed.
    shared = len(denial.terms) + len(denial.values)
    return shared > 1 or not lexicon.OFFERING.isdisjoint(map(term_of, statement.words))


def _other_name(existing: Claim, new: Claim) -> Clash | None:
    if not (existing.answer and new.answer):
        return None
    if (currency := currency_of(existing.answer[0].word)) and currency == currency_of(new.answer[0].word):
        return None
    # "Dana" may be Dana Whitfield, "Postgres" PostgreSQL, and "AWS" Amazon Web Services.
    for claim, other in ((existing, new), (new, existing)):
        words, theirs = ([token.word for token in each.answer] for each in (claim, other))
        if all(word in "".join(theirs) for word in words) or words == ["".join(word[:1] for word in theirs)]:
            return None
    ours, new_name = (claim.clause[claim.answer[0].start : claim.answer[-1].end] for claim in (existing, new))
    return Clash(existing, new, "name", (ours, new_name))


def _unmatched(claim: Claim, other: Claim) -> list[Value]:
    return [value for value in claim.values if not any(agree(value, each) for each in other.values)]


def _beside(claim: Claim, other: Claim) -> list[Value]:
    """Its values that stand just before a term of the other: "a 20% discount" says itself what it measures."""
    before = (claim.tokens[place - 1] for term, place in claim.terms.items() if term in other.terms and place > 0)
    return [token.value for token in before if token.value]


def _written(claim: Claim, value: Value) -> str:
    return next(
        claim.clause[token.start : token.end]
        for token, its in zip((token for token in claim.tokens if token.value), claim.values, strict=True)
        if value in (its, token.value)
    )
