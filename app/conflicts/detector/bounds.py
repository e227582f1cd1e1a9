"""Words that turn an amount into a limit or an estimate: "up to", "at least", "must not exceed", "about"."""

from collections.abc import Collection
from dataclasses import replace

from app.conflicts.detector.lexicon import words
from app.conflicts.detector.tokens import Token
from app.conflicts.detector.values import Amount, Bound, comparable

# These stand just before their amount.
_BELOW = words("within under below less fewer shorter smaller lower most up innerhalb")
_ABOVE = words("over above beyond more longer larger greater higher least past exceed exceeds exceeding")
_ROUGHLY = words("about around roughly approximately approx nearly almost circa")
_BETWEEN = words("than to von a an")
# These may stand anywhere in the clause.
_CEILINGS = words("maximum max limit limited cap capped ceiling")
_FLOORS = words("minimum")
_LIMITS = _CEILINGS | _FLOORS
_COMPARING = words("more less fewer extra additional ago left remaining")
_ESTIMATE = 0.1


def apply_bounds(tokens: list[Token], denials: int) -> tuple[set[int], int]:
    """Rewrite the amounts. Returns the places of the words used, and the denials left: "not over 5" is "at most 5"."""
    spent: set[int] = set()
    named = {place: token.word for place, token in enumerate(tokens) if token.word in _LIMITS}
    for place, token in enumerate(tokens):
        if not isinstance(amount := token.value, Amount):
            continue
        at = place - 1
        while at > 0 and tokens[at].word in _BETWEEN:
            at -= 1
        # "Set up a 45-minute call" has no limit in it.
        word = tokens[at].word if at >= 0 and (tokens[at].word != "up" or tokens[at + 1].word == "to") else ""
        following = [each.word for each in tokens[place + 1 : place + 3]]
        if _is_relative(amount, word, following):
            token.value = replace(amount, dimension=f"relative {amount.dimension}")
        elif word in _ROUGHLY:
            token.value = replace(amount, low=amount.low * (1 - _ESTIMATE), high=amount.high * (1 + _ESTIMATE))
            spent.add(at)
        elif word in _BELOW or word in _ABOVE or (word == "after" and denials):
            bound: Bound = "at most" if (word in _BELOW) != bool(denials % 2) else "at least"
            token.value, denials = replace(amount, bound=bound), 0
            spent |= {at, *named}
        elif following[:1] == ["or"] and not (_BELOW | _ABOVE).isdisjoint(following[1:]):
            token.value = replace(amount, bound="at most" if following[1] in _BELOW else "at least")
            spent.add(place + 2)
        elif following == ["at", "most"]:
            token.value = replace(amount, bound="at most")
            spent.add(place + 2)
        elif named and _is_nearest_of_its_kind(tokens, place, named):
            token.value = replace(amount, bound="at least" if _FLOORS.intersection(named.values()) else "at most")
            spent |= named.keys()
        elif word == "after":
            spent.add(at)
    return spent, denials


def _is_nearest_of_its_kind(tokens: list[Token], place: int, limits: Collection[int]) -> bool:
    """Of "280 words, under the 300 word limit", only the second amount is a limit."""
    amount = tokens[place].value
    alike = [at for at, each in enumerate(tokens) if amount and each.value and comparable(amount, each.value)]
    return any(abs(place - limit) == min(abs(at - limit) for at in alike) for limit in limits)


def _is_relative(amount: Amount, before: str, after: list[str]) -> bool:
    """A change or a share is not the figure itself: "by $10", "3 more", "$500 of the budget"."""
    is_share = after == ["of", "the"] and amount.dimension not in ("percent", "duration")
    return is_share or before in ("by", "another") or not _COMPARING.isdisjoint(after[:1])
