"""What the classifier is told of two claims: how their values, names and other words line up."""

from difflib import SequenceMatcher

from app.conflicts.detector import lexicon
from app.conflicts.detector.claims import Claim
from app.conflicts.detector.rules import by_polarity, can_deny, clash, difference, unmatched
from app.conflicts.detector.subjects import Surplus, overlap
from app.conflicts.detector.values import Amount, When, comparable


def features(existing: Claim, new: Claim) -> dict[str, float]:
    words = overlap(existing, new)
    ours, theirs = unmatched(existing, new), unmatched(new, existing)
    differing = [one for one in ours if any(comparable(one, other) for other in theirs)]
    opposed = existing.negated != new.negated
    names = [_names(claim, extra) for claim, extra in ((existing, words.existing), (new, words.new))]
    found: dict[str, float] = {
        "rules": clash(existing, new) is not None,
        "one difference": difference(existing, new) is not None,
        "amounts differ": any(isinstance(value, Amount) for value in differing),
        "dates differ": any(isinstance(value, When) for value in differing),
        "several differ": len(differing) > 1,
        "values agree": len(ours) < len(existing.values),
        "values unrelated": bool(ours and theirs and not differing),
        "value on one side": bool(existing.values) != bool(new.values),
        "limit": any(isinstance(value, Amount) and value.bound != "exactly" for value in differing),
        "opposed": opposed,
        "both denied": existing.negated and new.negated,
        "both answer": bool(existing.answer and new.answer),
        "existing passing": existing.passing,
        "new passing": new.passing,
        "shared": min(len(words.shared), 3) / 3,
        "shared name": any(existing.terms[term].is_name and new.terms[term].is_name for term in words.shared),
        "names on both": bool(names[0] and names[1]),
        "name on one": bool(names[0]) != bool(names[1]),
    }
    if opposed:
        denial, statement = by_polarity(existing, new)
        found["can deny"] = can_deny(denial, statement)
        found["denial covered"] = len(words.shared) / len(denial.terms)
    # The same surplus word means another thing beside a differing figure than where nothing else differs.
    case = "value" if differing else "denial" if opposed else "words"
    swaps = _swaps(existing, new, words.existing, words.new)
    changes = _changes(existing, new)
    is_rule = existing.tokens[0].word in ("do", "no") or any(each.word in lexicon.UNIVERSAL for each in existing.tokens)
    shape: dict[str, float] = {
        "case": 1,
        "existing covered": len(words.shared) / len(existing.terms),
        "new covered": len(words.shared) / len(new.terms),
        "set apart": (words.existing.sets_apart + words.new.sets_apart) / 2,
        "names on both": found["names on both"],
        "both leading": bool(words.existing.leading and words.new.leading),
        "swap": bool(swaps),
        "swap at the start": any(place < min(existing.terms[term].place for term in words.shared) for place in swaps),
        "one change": len(changes) == 1,
        "change at the end": bool(changes) and changes[-1] == len(existing.tokens),
        "fragment": existing.clause != existing.sentence or new.clause != new.sentence,
        "little shared": len(words.shared) < len(words.existing.all) + len(words.new.all) - 1,
        "both have more": bool(words.existing.all and words.new.all),
        "rule": is_rule,
        "rule and deed": is_rule and new.passing,
        "same first term": _first(existing) == _first(new),
        "first term shared": ((_first(existing) in words.shared) + (_first(new) in words.shared)) / 2,
    }
    for side, extra in (("existing", words.existing), ("new", words.new)):
        shape |= {
            f"{side} {kind}": min(len(getattr(extra, kind)), 2) / 2
            for kind in ("narrowing", "leading", "wording", "detail")
        }
    found |= {f"{case}: {name}": value for name, value in shape.items()}
    return {name: float(value) for name, value in found.items()}


def _changes(existing: Claim, new: Claim) -> list[int]:
    """Where, in the existing claim, each run of words ends that the new one has otherwise."""
    ours, theirs = ([lexicon.stem(token.word) for token in claim.tokens] for claim in (existing, new))
    return [end for how, _, end, _, _ in SequenceMatcher(None, ours, theirs).get_opcodes() if how != "equal"]


def _first(claim: Claim) -> str:
    return min(claim.terms, key=lambda term: claim.terms[term].place)


def _names(claim: Claim, extra: Surplus) -> list[str]:
    terms = claim.terms
    return [name for name in extra.all if terms[name].is_name and terms[name].place]


def _swaps(existing: Claim, new: Claim, ours: Surplus, theirs: Surplus) -> list[int]:
    """The places in the existing claim of words for which the new one has another, between the same neighbours."""

    def neighbours(claim: Claim, term: str) -> tuple[str, ...]:
        place, row = claim.terms[term].place, ["^", *(lexicon.stem(token.word) for token in claim.tokens), "$"]
        return row[place], row[place + 2]

    around = {neighbours(new, term) for term in theirs.all}
    return [existing.terms[term].place for term in ours.all if neighbours(existing, term) in around]
