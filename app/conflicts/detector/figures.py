"""What the model is told beside the two sentences, since it is poor at comparing numbers, units and times."""

from collections.abc import Sequence
from itertools import product

from app.conflicts.detector.claims import Claim
from app.conflicts.detector.rules import clash, same_occasion
from app.conflicts.detector.values import Amount, When, agree, comparable


def figures(existing: Sequence[Claim], new: Sequence[Claim]) -> list[float]:
    """Given the clauses of each sentence."""
    ours, theirs = ([value for claim in claims for value in claim.values] for claims in (existing, new))
    alike = [pair for pair in product(ours, theirs) if comparable(*pair)]
    agreeing = [pair for pair in alike if agree(*pair)]
    settled = {value for pair in agreeing for value in pair}
    differing = [pair for pair in alike if settled.isdisjoint(pair)]
    found = [
        any(clash(*pair) for pair in product(existing, new)),
        not any(same_occasion(*pair) for pair in product(existing, new)),
        any(claim.passing for claim in new),
        len(differing) > 1,
        bool(ours and theirs and not alike),
    ]
    for pairs in (agreeing, differing):
        bounds = [{each.bound for each in pair if isinstance(each, Amount)} for pair in pairs]
        found += [
            any(isinstance(one, When) for one, _ in pairs),
            {"exactly"} in bounds,
            any(len(both) > 1 for both in bounds),
        ]
    return [float(each) for each in found]
