"""Whether two claims contradict each other, by rule: the same subject, and one thing that differs."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from app.conflicts.detector import lexicon
from app.conflicts.detector.amounts import currency_of
from app.conflicts.detector.claims import Claim
from app.conflicts.detector.subjects import Overlap, is_said_last, overlap
from app.conflicts.detector.values import Amount, Value, When, agree, comparable

Difference = Literal["amount", "date", "name", "negation", "other"]

# A shop is open on many days, but a meeting is on one.
_MANY_TIMES = lexicon.words("open available allowed permitted works work")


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
    def reason(self) -> str:
        if all(self.words):
            return f"The {self.difference} differs: {self.words[1]} against {self.words[0]}."
        return "One denies what the other states." if self.difference == "negation" else "They cannot both hold."


def clash(existing: Claim, new: Claim) -> Clash | None:
    if not same_occasion(existing, new):
        return None
    if existing.negated != new.negated:
        return Clash(existing, new, "negation") if _denies(*by_polarity(existing, new)) else None
    if not (new.terms.keys() >= existing.core and (found := difference(existing, new))):
        return None
    words = overlap_of(found)
    return found if words.same_subject or _breaks_a_rule(found, words) else None


def same_occasion(existing: Claim, new: Claim) -> bool:
    """Nothing contradicts the report of one occasion, except another account of the same date."""
    return not existing.passing or any(date in new.values for date in existing.dates)


def _breaks_a_rule(found: Clash, words: Overlap) -> bool:
    """A limit, or a rule about every case, holds whatever else is said of one case: "20% off the first year"."""
    existing, new = found.existing, found.new
    if not words.shared or words.existing.all or not lexicon.OTHER_PARTY.isdisjoint(new.terms):
        return False
    if found.difference == "name":
        return any(token.word in lexicon.UNIVERSAL for token in existing.tokens)
    is_limit = any(isinstance(value, Amount) and value.bound != "exactly" for value in existing.values)
    if not is_limit or any(isinstance(value, Amount) and value.bound != "exactly" for value in new.values):
        return False
    # "A 20% discount" says itself what it measures.
    over = (value for value in unmatched(new, existing) if isinstance(value, Amount) and value.dimension == "percent")
    if any(_distance(new, value, words.shared) == 1 for value in over):
        return True
    more = words.new.all - words.new.detail
    return new.passing and is_said_last(new, more, words.shared) and keeps_its_subject(new, words)


def _distance(claim: Claim, value: Value, terms: Set[str]) -> int:
    """In words, from a value to the nearest of these terms."""
    places = [place for place, token in enumerate(claim.tokens) if token.value == value]
    near = (abs(place - claim.terms[term].place) for place in places for term in terms & claim.terms.keys())
    return min(near, default=len(claim.tokens))


def overlap_of(found: Clash) -> Overlap:
    return overlap(found.existing, found.new, without_answers=found.difference == "name")


def by_polarity(one: Claim, other: Claim) -> tuple[Claim, Claim]:
    """The denial, and then the statement."""
    return (one, other) if one.negated else (other, one)


def difference(existing: Claim, new: Claim) -> Clash | None:
    """The one value or name in which two statements differ, whatever they are about."""
    if existing.negated or new.negated or {_direction(existing), _direction(new)} == {"out", "in"}:
        return None
    ours, theirs = unmatched(existing, new), unmatched(new, existing)
    if len(existing.values) == 1:
        # Of several figures of its kind, the one that stands by the shared words is meant.
        alike = [value for value in new.values if comparable(existing.values[0], value)]
        distances = [_distance(new, value, existing.terms.keys()) for value in alike]
        if len(alike) > 1 and distances.count(1) == 1:
            meant = alike[distances.index(1)]
            ours, theirs = ([], []) if agree(existing.values[0], meant) else (existing.values, [meant])
    pairs = [(one, other) for one in ours for other in theirs if comparable(one, other)]
    if not pairs:
        return None if ours and theirs else _other_name(existing, new)
    # Two differences are two facts: "$40,000 for Q3" and "$55,000 for Q4".
    if len(pairs) > 1 or (len(ours) > 1 and len(theirs) > 1):
        return None
    one, other = pairs[0]
    if isinstance(one, Amount):
        # A figure for one period says nothing of a figure for none. The day on which it was quoted is no period.
        was = any(token.word in ("was", "were") for token in new.tokens)
        if _has_date(ours) or (_has_date(theirs) and (was or not new.passing)):
            return None
    elif _date_only_qualifies(existing, one) or _date_only_qualifies(new, other):
        return None
    words = _written(existing, one), _written(new, other)
    return Clash(existing, new, "amount" if isinstance(one, Amount) else "date", words)


def _direction(claim: Claim) -> str | None:
    """What we pay for a thing is not what we charge for it."""
    if len(claim.tokens) < 2 or claim.tokens[0].word not in ("we", "i"):
        return None
    verb = lexicon.stem(claim.tokens[1].word)
    return "out" if verb == "pay" else "in" if verb in lexicon.CHARGING else None


def unmatched(claim: Claim, other: Claim) -> list[Value]:
    return [value for value in claim.values if not any(agree(value, each) for each in other.values)]


def _has_date(values: list[Value]) -> bool:
    return any(isinstance(value, When) for value in values)


def _date_only_qualifies(claim: Claim, value: Value) -> bool:
    has_amount = any(isinstance(each, Amount) for each in claim.values)
    is_weekday = isinstance(value, When) and value.parts[0][0] == "weekday"
    return has_amount or (is_weekday and any(token.word in _MANY_TIMES for token in claim.tokens))


def _written(claim: Claim, value: Value) -> str:
    amount = isinstance(value, Amount) and value
    for token in claim.tokens:
        same = amount and isinstance(token.value, Amount) and token.value.low == amount.low
        if same or token.value == value:
            return claim.clause[token.start : token.end]
    return ""


def _other_name(existing: Claim, new: Claim) -> Clash | None:
    if not (existing.answer and new.answer):
        return None
    # What a thing is, and where it is, are two questions.
    if {_introduction(existing), _introduction(new)} == {"is", "in"}:
        return None
    if (currency := currency_of(existing.answer[0].word)) and currency == currency_of(new.answer[0].word):
        return None
    # "Dana" may be Dana Whitfield, "Postgres" PostgreSQL, and "AWS" Amazon Web Services.
    for claim, other in ((existing, new), (new, existing)):
        words = [token.word for token in claim.answer]
        theirs = "".join(token.word for token in other.answer)
        initials = "".join(token.word[:1] for token in other.answer)
        if all(word in theirs for word in words) or words == [initials]:
            return None
        if set(words) <= {token.word for token in other.tokens}:
            return None
    ours, new_name = (claim.clause[claim.answer[0].start : claim.answer[-1].end] for claim in (existing, new))
    return Clash(existing, new, "name", (ours, new_name))


def _introduction(claim: Claim) -> str:
    return claim.tokens[claim.tokens.index(claim.answer[0]) - 1].word


def _denies(denial: Claim, statement: Claim) -> bool:
    """A denial contradicts what is as narrow as it or narrower. One that is narrower itself is an exception."""
    if not (denial.terms.keys() <= statement.terms.keys() and can_deny(denial, statement)):
        return False
    words = overlap(denial, statement)
    more = words.new
    if "contact" in denial.terms and statement.terms["contact"].link == "incidental":
        # What it was about makes no difference.
        return not more.leading
    if more.leading or not keeps_its_subject(statement, words):
        return False
    if len(words.shared) + len(denial.values) == 1:
        # One shared word is a topic, unless both say that it is offered or allowed, or say nothing else.
        return not (more.wording or denial.passing) and (statement.linked or (not more.all and statement.is_sentence))
    return len(more.wording) <= 1 and (statement.is_sentence or statement.linked or len(statement.tokens) > 3)


def can_deny(denial: Claim, statement: Claim) -> bool:
    if not _is_plain_denial(denial) or unmatched(denial, statement):
        return False
    # "Need not" denies only a duty. So does "did not run last night": one lapse leaves a habit standing.
    return statement.requires or not (denial.requires or denial.passing)


def _is_plain_denial(claim: Claim) -> bool:
    """It denies the whole, unlike "a run with no calls" or a stray "not this one"."""
    words = [token.word for token in claim.tokens]
    describes = any(pair in (("with", "no"), ("or", "no"), ("or", "not")) for pair in pairwise(words))
    is_relative = not {"that", "which", "who", "where", "what"}.isdisjoint(words[1:])
    return not (describes or is_relative or words[0] == "not")


def keeps_its_subject(statement: Claim, words: Overlap) -> bool:
    """What narrows the statement is a circumstance, and not a condition or somebody else."""
    first = min(statement.terms[term].place for term in words.shared)
    narrowing = (statement.terms[term].place for term in words.new.narrowing)
    return all(place > first and statement.tokens[place].word not in lexicon.CONDITIONS for place in narrowing)
